package dev.coppice.orchestrator.fleet.agent;

import dev.coppice.orchestrator.install.CoppiceFolders;
import java.nio.file.Path;

/**
 * Where a worker keeps its jobs.
 *
 * @param jobs has a folder for each job, kept for as long as the worktree that it used
 * @param mirrors has a mirror for each job, kept until the orchestrator has its result
 */
record JobFolders(Path jobs, Path mirrors) {
    static JobFolders in(CoppiceFolders folders) {
        return new JobFolders(
                folders.store().resolve("jobs"), folders.attempts().resolve("mirrors"));
    }
}
