package dev.statmem.sampler.engine;

import dev.statmem.Engine;
import dev.statmem.internal.model.Counter;
import java.util.List;
import java.util.Map;

/**
 * An engine's part of a profile's health.
 *
 * @param intervalBytes the interval that it runs at now, before its own thinning
 * @param ownBytes what it allocated itself on the program's threads, outside the sink
 * @param biasAllowance the share by which its estimates may be off, beyond sampling noise
 * @param notes whole sentences, few and short
 */
public record EngineReport(
    Engine engine,
    long intervalBytes,
    long ownBytes,
    double biasAllowance,
    Map<Counter, Long> counters,
    List<String> notes) {}
