/** What the Spring Boot starter costs the example shop. */
package dev.statmem.jmh.shop;
