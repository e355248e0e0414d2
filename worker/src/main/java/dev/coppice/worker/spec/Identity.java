package dev.coppice.worker.spec;

/** The name on an attempt's commits. */
public record Identity(String name, String email) {}
