/**
 * The JSON profile, which reads back without loss.
 *
 * <p>A derived key is there so that programs need none of the formulas. The reader ignores it, and
 * works it out again. A key marked {@code ?} is left out when it has no value.
 *
 * <p>The keys of a profile:
 *
 * <ul>
 *   <li>{@code format}, {@code version}: {@code "statmem-profile"} and {@code 1}.
 *   <li>{@code run}: {@code id}; {@code startEpochMillis}; {@code fromNanos} and {@code timeNanos},
 *       the time covered, counted from the start; {@code derived}, true for a difference or a sum.
 *   <li>{@code verdict} (derived): {@code kind}, {@code text}, {@code unit} ({@code MARK} or {@code
 *       MINUTE}), {@code growthBytes?}, {@code evidenceAgeNanos?}, {@code untilHeapIsFullNanos?},
 *       {@code unexplainedBytesPerMinute?}; {@code firstLimit?} as {@code {name, bytes,
 *       untilNanos}}; {@code growingSites}, fastest first, each {@code {id, growthBytes}}; {@code
 *       growingLines?}, each {@code {frame, siteIds, growthBytes}}, or with no verdict {@code
 *       suspects}, each {@code {siteIds, promotedBytes}}, and {@code suspectsMayBeGarbage?}; {@code
 *       regions} and {@code resources}, each {@code {name, growing, growthBytes?}}.
 *   <li>{@code process?} (derived): {@code residentBytes}; the container's {@code limitBytes}, or
 *       0; {@code parts}, each {@code {name, bytes, detail, growing}}.
 *   <li>{@code ownCode} (derived): {@code packages}, and whether they were {@code guessed}.
 *   <li>{@code totals} (derived): {@code heap}, a usage; {@code resources}, each a usage with its
 *       {@code kind} and a {@code remark?}; {@code regions}, each {@code {name, heap, resources,
 *       entries?, bytesPerEntry?}}.
 *   <li>{@code peak?}: {@code sight} ({@code WHOLE_COLLECTION} or {@code SUM}), {@code timeNanos},
 *       and {@code shown} if the live figures are the peak's; {@code liveBytes} and {@code text}
 *       (derived).
 *   <li>{@code lifetimeRankings} (derived): For the heap and the 50 regions with the most
 *       survivors: {@code region?}, {@code allLines}, and the first {@code lines}, each {@code
 *       {name, diedOldBytes, median, medianBounds, medianCollections, shares}}. A share is {@code
 *       [step, share]}.
 *   <li>{@code health}: {@code engine}, {@code jvm}, {@code intervalBytes}, {@code
 *       engineIntervalBytes}; {@code regionIntervals} and {@code resourceIntervals}, each {@code
 *       {name, intervalBytes}}; {@code regionEntries}, each {@code {name, entries}}; {@code
 *       unfollowed?}, each {@code {name, bytes}}; {@code estimatedBytes}, {@code
 *       jvmAllocatedBytes}, and their ratio {@code coverage?} (derived); {@code liveTracking},
 *       {@code liveBackedByCollection}, {@code survivalKnown?}, {@code leakWatch?} ({@code ON},
 *       {@code OFF} or why it makes no round), {@code forgottenBuffers?} as {@code {bytes,
 *       latest?}}, {@code outOfMemory?} as {@code {message, ofHeap, sizeBytes, stack, timeNanos}}
 *       with its frames in full, {@code biasAllowance}; {@code counters}, an object of those that
 *       are not 0; {@code losses} (derived), the names of the counters that mean lost detail;
 *       {@code notes}; {@code ownPackages?}.
 *   <li>{@code filter?}: Only in a narrowed profile: its {@code regions}; {@code bySite}, whether a
 *       test dropped sites; and {@code allSites}, their number before that.
 *   <li>{@code resolutionBytes}: The interval to assume where there is no sample.
 *   <li>{@code lost}: The lost samples of the unfiltered profile, each {@code {resourceKind?,
 *       allocated?}} with a tally.
 *   <li>{@code measurements}: Each {@code name}, {@code timeNanos}, {@code resolutionBytes}, {@code
 *       sums} and a usage (derived), whose live figures are what the task kept.
 *   <li>{@code timeline} (derived): Each {@code timeNanos}, {@code label?}, {@code showsLiveness},
 *       {@code liveBytes}, {@code allocatedBytes}, {@code highWaterBytes}, {@code residentBytes?}.
 *   <li>{@code history}: What timeline and verdict come from. {@code points}: each {@code number},
 *       {@code timeNanos}, {@code marks}, {@code label?}, {@code showsLiveness}, {@code bySite},
 *       {@code highWaterBytes}, the JVM's own count {@code heap?} as {@code {usedBytes, limitBytes,
 *       exhausted, exact?, pausedNanos?}}, {@code resident?} as {@code {totalBytes, fileBytes,
 *       heapBytes, codeBytes, stackBytes?, limitBytes?, metaspaceBytes?, metaspaceLimitBytes?,
 *       threads?, reservedStackBytes?}}, {@code tick?} (derived), and the tallies {@code live?} and
 *       {@code allocated?}. {@code spans}: each {@code [siteId, firstPoint, lastPoint, samples,
 *       bytes, bytesVariance]}, by rising site id, for the samples that were live from one index of
 *       {@code points} to another.
 *   <li>{@code holderGroups} (derived): The heap's holders across sites, largest first: each a
 *       holder with its {@code siteIds} and any {@code parts}. {@code resourceHolderGroups} has
 *       those of the kinds.
 *   <li>{@code heaviestEntries?}: Each {@code region}, {@code startEpochMicros}, {@code
 *       durationNanos}, {@code label?}, {@code allocatedBytes} (derived), the tally {@code
 *       allocated}, the number of entries that it was chosen {@code among}, and {@code sites}, each
 *       {@code {id, allocated}}.
 *   <li>{@code sites}: See below.
 *   <li>{@code stacks}: Each an array of indexes into {@code frames}, innermost first.
 *   <li>{@code frames}: Each {@code className}, {@code methodName}, {@code fileName?}, {@code
 *       lineNumber} (0 if unknown), and {@code owner} (derived): {@code own}, {@code library} or
 *       {@code runtime}.
 * </ul>
 *
 * <p>The keys of a site:
 *
 * <ul>
 *   <li>{@code id}: The same in every profile of one run. A site that was evicted and comes back
 *       gets a new one. Ids may pass 2^31.
 *   <li>{@code stack}, {@code truncated?}: An index into {@code stacks}, and whether its outer
 *       frames were cut.
 *   <li>{@code beforeSampling?}: True for what a search found in the heap beyond the samples. Its
 *       id holds only in this profile.
 *   <li>{@code type}, {@code regions}, {@code resourceKind?}: Regions are outermost first. A site
 *       with a kind is a virtual size, and no part of the heap.
 *   <li>{@code remark?} (derived): That the site is a chunk of Netty's pool or the memory of its
 *       buffer, that its size is an estimate, or that the bytecode engine may have kept the JIT
 *       from removing it.
 *   <li>a usage (derived): Its six keys.
 *   <li>{@code sums}: The tallies {@code allocated?}, {@code live?}, {@code survived?} and {@code
 *       shortLived?}. A difference subtracts {@code allocatedRemoved?}, {@code liveRemoved?} and so
 *       on. {@code thinnedBytes?} is the most that one thinned sample came to stand for.
 *   <li>{@code peak?}: The tally of what it had live at the peak.
 *   <li>{@code lifetimes?}: {@code samples}, the tally {@code diedOld?}, and the histograms {@code
 *       millis} and {@code collections}. A cell is {@code [first, last, bytes]}: bytes that died
 *       between two steps. Step 0 is under 1, step n is from 2^(n-1) to under 2^n, and a last step
 *       of 45 means still live.
 *   <li>{@code liveSamples?}: Each {@code [id, sizeBytes, chance, intervalBytes]}, by rising id.
 *   <li>{@code holders?}: Each {@code path}, {@code softlyHeld}, {@code liveBytes} (derived), the
 *       tally {@code live?} and a {@code cut?}.
 *   <li>a holder's {@code cut}: {@code link}; {@code retainedBytes}, {@code sharedBytes} and {@code
 *       sharesMuch} (all derived); {@code sharedWith}, up to three other paths; the number of class
 *       {@code loaders}; the tallies {@code retained?} and {@code shared?}, and their {@code
 *       intervalBytes}.
 * </ul>
 *
 * <p>The shapes:
 *
 * <ul>
 *   <li>usage: The estimates {@code allocatedBytes}, {@code allocatedObjects}, {@code liveBytes},
 *       {@code liveObjects}, {@code survivedBytes} and {@code shortLivedBytes}.
 *   <li>estimate: {@code value}, {@code low} and {@code high} (95%), {@code standardError}, {@code
 *       sampleCount}. Within {@code sites} there are only the first three, rounded to whole
 *       numbers.
 *   <li>tally: {@code [samples, bytes, objects, bytesVariance, objectsVariance, intervalMoment]}.
 *       The last is the sum of estimated bytes times the interval that they were sampled at.
 * </ul>
 */
package dev.statmem.export.json;
