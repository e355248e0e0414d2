package dev.coppice.orchestrator.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Print an attempt's changes as a patch.")
final class DiffCommand extends IdCommand {
    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "OTHER",
            description = "An attempt to compare with, in place of the base.")
    @Nullable
    String against;

    @Override
    int run(Context context) {
        byte[] patch = context.client().diff(id, against);
        if (json) {
            context.terminal().json(new TreeMap<>(Map.of("id", id, "patch", new String(patch, UTF_8))));
        } else if (patch.length == 0) {
            context.terminal().progress("No changes.");
        } else {
            context.terminal().exact(patch);
        }
        return 0;
    }
}
