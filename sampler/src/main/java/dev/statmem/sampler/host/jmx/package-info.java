/** Shows the sampler to JMX clients. */
package dev.statmem.sampler.host.jmx;
