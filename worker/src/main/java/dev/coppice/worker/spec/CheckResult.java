package dev.coppice.worker.spec;

/** The check's verdict and the end of its output. */
public record CheckResult(boolean passed, int exitCode, String output) {}
