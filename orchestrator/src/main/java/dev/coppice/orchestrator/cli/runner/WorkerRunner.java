package dev.coppice.orchestrator.cli.runner;

import dev.coppice.orchestrator.install.CoppiceFolders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a remote worker in the command's own process. */
@FunctionalInterface
public interface WorkerRunner {
    /** The options of {@code coppice worker}, as they were typed. */
    record Request(
            CoppiceFolders folders,
            Map<String, String> environment,
            String temporal,
            String orchestrator,
            String token,
            Path tokenFile,
            @Nullable Integer slots,
            List<String> labels,
            @Nullable Path ca,
            @Nullable Path temporalCa,
            @Nullable Path temporalCert,
            @Nullable Path temporalKey,
            boolean plaintext) {}

    /** Returns once it has drained. */
    void run(Request request, Consumer<String> progress) throws IOException;
}
