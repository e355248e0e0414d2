package dev.coppice.orchestrator.forge;

import dev.coppice.orchestrator.landing.ConflictHandover;
import dev.coppice.orchestrator.landing.Landings;
import dev.coppice.orchestrator.landing.PushedBranches;
import dev.coppice.orchestrator.queue.TaskStore;

/** What a poll does to tasks with. */
public record ThreadServices(TaskStore store, Landings landings, ConflictHandover handover, PushedBranches branches) {}
