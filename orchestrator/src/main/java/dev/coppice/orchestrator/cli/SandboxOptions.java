package dev.coppice.orchestrator.cli;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that shape a sandbox, for a task and for a shell alike. */
final class SandboxOptions {
    @Option(names = "--repo", paramLabel = "DIR", description = "The repository (default: the one you are in).")
    String repo = "";

    @Option(names = "--base", paramLabel = "REV", description = "The commit to start from (default: HEAD).")
    @Nullable
    String base;

    @Option(names = "--dirty", description = "Start from your uncommitted work, new files included.")
    @Nullable
    Boolean dirty;

    @Option(names = "--setup", paramLabel = "CMD", description = "Run in the sandbox before the agent.")
    @Nullable
    String setup;

    @Option(names = "--profile", paramLabel = "NAME", description = "The sandbox profile.")
    @Nullable
    String profile;

    @Option(names = "--network", paramLabel = "MODE", description = "none, allowlist, public or host.")
    @Nullable
    String network;

    @Option(
            names = "--allow",
            paramLabel = "HOST[:PORT]",
            description = "A host that the sandbox may reach. Repeatable.")
    @Nullable
    List<String> allow;

    String repository() {
        return Path.of(repo).toAbsolutePath().toString();
    }
}
