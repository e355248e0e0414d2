package dev.coppice.orchestrator.api;

/** The body of every failed request: one line with the cause and the fix. */
public record ErrorJson(String error) {}
