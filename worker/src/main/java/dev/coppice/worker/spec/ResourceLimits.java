package dev.coppice.worker.spec;

/** Caps on one attempt's whole process tree. */
public record ResourceLimits(int processes, long memoryBytes, long diskBytes, long logBytes) {}
