package dev.coppice.orchestrator.cli;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.Refusal;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Write a commented .coppice.yaml from what the repository holds.")
final class InitCommand extends Subcommand {
    record Report(
            String file,
            boolean written,
            @Nullable String setup,
            @Nullable String check) {}

    @Option(names = "--repo", paramLabel = "DIR", description = "The repository (default: the one you are in).")
    String repo = "";

    @Option(names = "--print", description = "Print the file, and write nothing.")
    boolean print;

    @Override
    int run(Context context) {
        Path top = topOf(Path.of(repo).toAbsolutePath());
        Path file = top.resolve(".coppice.yaml");
        Recipe recipe = new BuildTools(top).recipe();
        if (!print) {
            create(file, recipe.yaml());
        }
        if (json) {
            context.terminal().json(new Report(file.toString(), !print, recipe.setup(), recipe.check()));
        } else if (print) {
            context.terminal().resultPart(recipe.yaml());
        } else {
            context.terminal()
                    .result("Wrote " + file + "\n"
                            + Wording.table(List.of(
                                    List.of("  setup", requireNonNullElse(recipe.setup(), "none found")),
                                    List.of(
                                            "  check",
                                            requireNonNullElse(
                                                    recipe.check(),
                                                    "none found; add the command that runs your tests")))));
        }
        return 0;
    }

    private static Path topOf(Path start) {
        try {
            return Stream.iterate(start.toRealPath(), Objects::nonNull, Path::getParent)
                    .filter(folder -> Files.exists(folder.resolve(".git")))
                    .findFirst()
                    .orElseThrow(() ->
                            Refusal.badInput(start + " is not in a git repository; go to one, or name it with --repo"));
        } catch (IOException e) {
            throw Refusal.badInput("cannot open " + start + " (" + Wording.cause(e) + "); give --repo a repository");
        }
    }

    private static void create(Path file, String text) {
        try {
            Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
        } catch (FileAlreadyExistsException e) {
            throw Refusal.badInput(
                    file + " exists and was left alone; `coppice init --print` shows what would be written");
        } catch (IOException e) {
            throw Refusal.unavailable(
                    "cannot write " + file + " (" + Wording.cause(e) + "); check its folder's permissions");
        }
    }
}
