/**
 * Turns a picked allocation into a {@link dev.statmem.sampler.intake.Capture} and queues it.
 *
 * <p>Most of this runs in the middle of any {@code new}, the JDK's own included. So it uses no
 * {@code ThreadLocal}, takes no lock, runs none of the program's code and never looks at the
 * object. It must load no class either, so {@link dev.statmem.sampler.intake.Rehearsal} runs every
 * branch before an engine starts. A new branch needs a line there.
 */
package dev.statmem.sampler.intake;
