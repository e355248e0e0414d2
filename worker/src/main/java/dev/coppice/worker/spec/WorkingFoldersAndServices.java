package dev.coppice.worker.spec;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a task's commands run, and what runs beside them. Each folder is relative to the worktree, and empty for its top.
 *
 * @param folder the one that the task was queued from, where the agent starts
 * @param setupInputs patterns, from the worktree's top, of the only files that setup sees; null for all
 */
public record WorkingFoldersAndServices(
        String folder,
        String setupFolder,
        String checkFolder,
        @Nullable List<String> setupInputs,
        List<ServiceSpec> services) {
    public static final WorkingFoldersAndServices NONE = new WorkingFoldersAndServices("", "", "", null, List.of());

    /** For a command that takes the check's place, and that was typed with the task. */
    public WorkingFoldersAndServices checkingInOwnFolder() {
        return new WorkingFoldersAndServices(folder, setupFolder, folder, setupInputs, services);
    }
}
