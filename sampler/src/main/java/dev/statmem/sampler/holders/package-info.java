/**
 * Walks the heap on request, to find what keeps the live samples alive.
 *
 * <p>{@code FollowReferences} walks depth first, which gives long paths. So the shim only records a
 * graph, and Java searches that breadth first, and then names and folds the paths. It runs none of
 * the program's code and loads none of its classes.
 *
 * <ul>
 *   <li>The walk begins at the JVM's roots, and at an array of all classes and threads. Before it
 *       gives its roots, the JVM undoes escape analysis in compiled frames. That may cost 0.1 ms
 *       and 14 KiB a frame, so where it might not fit the budget there is only the array. With over
 *       1,500 frames a copy skips it.
 *   <li>The JVM reports no field of a {@code Class} object. Their values are read beforehand, and
 *       follow their class in the array.
 *   <li>An object is known again by its address, which HotSpot keeps two words before the tag that
 *       it lends a callback. A tag would cost 72 bytes. Each callback checks the size that lies
 *       between them, and each address must keep its class. Otherwise the walk is made again with
 *       tags, and has no sample of its own.
 *   <li>Where there is no room for a node for each object, crowds are merged into groups. Paths
 *       stay true, but a shared element goes to whichever container the JVM came to first, and
 *       there are no retained bytes.
 *   <li>Frames are counted with {@code GetStackTrace}. {@code GetFrameCount} corrupts JDK 17's
 *       memory when it meets a thread that is ending.
 *   <li>The first callback forks. The host gives up its walk there, while still among the roots,
 *       which spares JDK 17 its pass over the heap to restore marks.
 * </ul>
 *
 * <p>The walk picks each object with the usual chance, by a hash of its address. Retained bytes are
 * the picks that a cut frees. The heap from before sampling is a difference, since no object tells
 * its age: the picks estimate the whole heap, and the sampler's samples the newer part.
 */
package dev.statmem.sampler.holders;
