/** A small shop that knows nothing of Statmem. docs/find-a-leak.md runs it under the agent. */
@NullMarked
package com.example.shop;

import org.jspecify.annotations.NullMarked;
