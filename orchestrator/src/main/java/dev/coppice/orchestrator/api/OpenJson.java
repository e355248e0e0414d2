package dev.coppice.orchestrator.api;

/** An ordinary worktree of an attempt's branch. */
public record OpenJson(String id, String branch, String path) {}
