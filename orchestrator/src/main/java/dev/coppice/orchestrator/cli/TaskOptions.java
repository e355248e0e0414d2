package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.api.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that describe a task. The server checks their values. */
final class TaskOptions {
    private static final int LARGEST_PROMPT = 4 << 20;

    @Parameters(
            arity = "0..1",
            paramLabel = "PROMPT",
            description = "What the agent should do. For the agent `shell`, a bash script.")
    @Nullable
    String prompt;

    @Option(names = "--prompt-file", paramLabel = "FILE", description = "Read the prompt from a file; - is stdin.")
    @Nullable
    String promptFile;

    @Option(names = "--repo", paramLabel = "DIR", description = "The repository (default: the one you are in).")
    String repo = "";

    @Option(names = "--base", paramLabel = "REV", description = "The commit to start from (default: HEAD).")
    @Nullable
    String base;

    @Option(names = "--agent", paramLabel = "NAME[:MODEL]", description = "The agent. Repeat it to race several.")
    @Nullable
    List<String> agents;

    @Option(names = "-n", paramLabel = "N", description = "Attempts for each agent (default: 1).")
    @Nullable
    Integer attempts;

    @Option(names = "--budget", paramLabel = "TIME", description = "The time limit, such as 90s, 30m or 2h.")
    @Nullable
    String budget;

    @Option(names = "--setup", paramLabel = "CMD", description = "Run in the sandbox before the agent.")
    @Nullable
    String setup;

    @Option(names = "--check", paramLabel = "CMD", description = "Run in the sandbox after the agent; it must pass.")
    @Nullable
    String check;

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

    @Option(names = "--title", paramLabel = "TEXT", description = "The task's name (default: from the prompt).")
    @Nullable
    String title;

    TaskJson submit(Client client) {
        String text = promptText();
        return client.add(new TaskRequest(
                text,
                Path.of(repo).toAbsolutePath().toString(),
                title,
                base,
                agents,
                attempts,
                profile,
                budget,
                setup,
                check,
                network,
                allow,
                null,
                client.connection().wantedVariables()));
    }

    private String promptText() {
        if (prompt != null && promptFile != null) {
            throw Refusal.badInput("both a prompt and --prompt-file were given; leave one out");
        }
        String text = promptFile == null ? prompt : read(promptFile);
        if (text == null || text.isBlank()) {
            throw Refusal.badInput(
                    "the prompt is empty; say what to do, in quotes or with --prompt-file FILE (- is stdin)");
        }
        return text;
    }

    private static String read(String file) {
        String name = file.equals("-") ? "stdin" : file;
        try (InputStream in = file.equals("-") ? System.in : Files.newInputStream(Path.of(file))) {
            byte[] bytes = in.readNBytes(LARGEST_PROMPT + 1);
            if (bytes.length > LARGEST_PROMPT) {
                throw Refusal.badInput(
                        name + " is too large for a prompt; commit the material and name its path instead");
            }
            return TextFiles.decode(bytes, name);
        } catch (IOException e) {
            throw Refusal.badInput("cannot read the prompt from " + name + " (" + Wording.cause(e)
                    + "); give --prompt-file a readable file");
        }
    }
}
