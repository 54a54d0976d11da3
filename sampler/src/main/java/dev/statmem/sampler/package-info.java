/**
 * Starts a run and serves the API. Each package below is one stage of a sample's path, and imports
 * only earlier ones; docs/architecture.md has the order.
 */
package dev.statmem.sampler;
