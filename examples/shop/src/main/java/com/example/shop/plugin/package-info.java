/** The plugin. Each deployment loads it with a class loader of its own. */
@NullMarked
package com.example.shop.plugin;

import org.jspecify.annotations.NullMarked;
