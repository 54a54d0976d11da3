/** Replays an event log into a profile, at once or as it grows. */
package dev.statmem.export.log;
