/** A small shop whose code names nothing of Statmem. The guides in docs/guides run it. */
@NullMarked
package com.example.shop;

import org.jspecify.annotations.NullMarked;
