/**
 * The report page. Its source files are in {@code exporters/src/main/page}, and the build joins
 * them and d3's WebJar into one template with {@code src/build/JoinPage.java}, so nothing needs
 * Node.
 *
 * <ul>
 *   <li>The JavaScript modules are joined into one script. Top-level names must differ across
 *       files, and imports must be of the form {@code import {a, b} from './file.js';}.
 *   <li>Text enters the page only as text nodes. Its security policy allows its two scripts, by
 *       their hashes, and no request but a live page's to its own server.
 *   <li>{@code sum.js} repeats the arithmetic of the intervals, and {@code noise.js} that of {@code
 *       diff}, for sums that the profile lacks. Browser tests compare them with the Java.
 *   <li>{@code exporters/jsconfig.json} lets {@code tsc} check the JSDoc types. Prettier formats.
 * </ul>
 */
package dev.statmem.export.html;
