/** The report page, put together from the source files in this package's resources. */
package dev.statmem.export.html;
