package dev.coppice.worker.spec;

/** What a worker holds ready: worktrees, and the room that they and the setup cache take. */
public record Stock(int trees, long bytes) {}
