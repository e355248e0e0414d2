package dev.coppice.orchestrator.cli.runner;

import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.install.CoppiceFolders;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Tries a repository's setup, services and check from the command's own process, without a server. */
@FunctionalInterface
public interface TrialRunner {
    /** {@code progress} takes the commands' output, with its own line ends. */
    List<DoctorFinding> run(
            CoppiceFolders folders, Map<String, String> environment, TaskRequest task, Consumer<String> progress);
}
