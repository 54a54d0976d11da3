/**
 * The fallback engine, which weaves a countdown of bytes into every allocation site.
 *
 * <ul>
 *   <li>After each allocation the weaver adds {@code dup} and a call. It adds no branch, so stack
 *       map frames stay true and no class is loaded to compute them.
 *   <li>The hooks are defined in {@code java.lang}, which every class loader and module can link
 *       to. The program gains no access to the JDK, and the boot class path is untouched. The two
 *       hook classes and their 256 KiB table stay after the close.
 *   <li>Countdowns live in a table that is indexed by thread id, and holds no reference to a
 *       thread. Gaps are exponential, so a thread that loses its slot draws a new gap without bias.
 *   <li>A thread marks its slot while it takes a sample or weaves a class, so that work is never
 *       sampled.
 *   <li>Clones, {@code Array.newInstance}, {@code Arrays.copyOf} and the other methods that the JIT
 *       replaces are counted at the call. Reflection, handles, capturing lambdas and concatenation
 *       are counted in the JDK's method that allocates, and {@code Foo::new} at the caller of its
 *       interface.
 *   <li>Not counted are an object whose constructor throws, hidden classes that the program defines
 *       or that the JDK made before the start, and arrays that method handles collect arguments
 *       into.
 *   <li>Each start adds an entry to the constants of a class with a NaN literal, which has room for
 *       some 10,000 starts.
 * </ul>
 */
package dev.statmem.sampler.engine.bytecode;
