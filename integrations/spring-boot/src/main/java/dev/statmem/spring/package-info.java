/** The Spring Boot starter. Applications name none of its classes. */
@NullMarked
package dev.statmem.spring;

import org.jspecify.annotations.NullMarked;
