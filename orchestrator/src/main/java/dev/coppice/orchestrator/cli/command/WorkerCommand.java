package dev.coppice.orchestrator.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.cli.input.FileOrStdinReader;
import dev.coppice.orchestrator.cli.runner.WorkerRunner;
import dev.coppice.orchestrator.error.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Run attempts for an orchestrator on another machine. Ctrl-C or TERM drains it.")
final class WorkerCommand extends Subcommand {
    @Option(names = "--temporal", required = true, paramLabel = "HOST:PORT", description = "The Temporal server.")
    String temporal = "";

    @Option(
            names = "--orchestrator",
            required = true,
            paramLabel = "URL",
            description = "The orchestrator's address for workers.")
    String orchestrator = "";

    @Option(
            names = "--token-file",
            required = true,
            paramLabel = "FILE",
            description = "Holds the token from `coppice workers add`.")
    String tokenFile = "";

    @Option(
            names = "--slots",
            paramLabel = "N",
            description = "Attempts at once (default: `parallel` of this machine's config).")
    @Nullable
    Integer slots;

    @Option(names = "--label", paramLabel = "LABEL", description = "A pool to serve (default: default). Repeatable.")
    @Nullable
    List<String> labels;

    @Option(names = "--ca", paramLabel = "FILE", description = "Trust this certificate for the orchestrator.")
    @Nullable
    Path ca;

    @Option(names = "--temporal-ca", paramLabel = "FILE", description = "Trust this certificate for Temporal.")
    @Nullable
    Path temporalCa;

    @Option(names = "--temporal-cert", paramLabel = "FILE", description = "Show Temporal this certificate.")
    @Nullable
    Path temporalCert;

    @Option(names = "--temporal-key", paramLabel = "FILE", description = "Its key, in PKCS #8.")
    @Nullable
    Path temporalKey;

    @Option(names = "--plaintext", description = "Allow connections without TLS off loopback.")
    boolean plaintext;

    @Override
    int run(CommandContext context) throws IOException {
        String token = FileOrStdinReader.read(tokenFile, "--token-file").strip();
        if (!token.matches("[\\w-]{1,200}")) {
            throw Refusal.badInput(tokenFile + " holds no token; fill it with: coppice workers add NAME > FILE");
        }
        context.runners()
                .worker()
                .run(
                        new WorkerRunner.Request(
                                context.folders(),
                                context.environment(),
                                temporal,
                                orchestrator,
                                token,
                                Path.of(tokenFile),
                                slots,
                                requireNonNullElse(labels, List.of("default")),
                                ca,
                                temporalCa,
                                temporalCert,
                                temporalKey,
                                plaintext),
                        context.terminal()::progress);
        return 0;
    }
}
