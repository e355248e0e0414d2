package dev.coppice.orchestrator.cli.runner;

import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.install.CoppiceFolders;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a throwaway sandbox from the command's own process, without a server. */
@FunctionalInterface
public interface ShellRunner {
    /**
     * What the user asked for.
     *
     * @param task describes the task whose sandbox is wanted
     * @param result the server's description of a result's sandbox, which {@code task} then only changes
     * @param ports the host's port for each that is published
     * @param command empty for bash
     */
    record Request(
            CoppiceFolders folders,
            Map<String, String> environment,
            TaskRequest task,
            @Nullable String result,
            Map<Integer, Integer> ports,
            List<String> command,
            boolean print,
            boolean trace) {}

    /** Returns the exit code. Both consumers take text with its own line ends. */
    int run(Request request, Consumer<String> result, Consumer<String> progress) throws IOException;
}
