package dev.coppice.worker.spec;

/** US dollars for a million tokens of each kind. */
public record Price(double input, double output, double cacheRead, double cacheWrite) {}
