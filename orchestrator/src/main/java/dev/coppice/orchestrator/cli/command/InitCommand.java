package dev.coppice.orchestrator.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.cli.render.TerminalFormat;
import dev.coppice.orchestrator.cli.starter.BuildToolDetector;
import dev.coppice.orchestrator.cli.starter.DetectedBuildCommands;
import dev.coppice.orchestrator.config.value.CommandProgramFinder;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.filesystem.CheckoutRootFinder;
import dev.coppice.worker.process.ProgramFinder;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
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
            @Nullable List<String> setupInputs,
            @Nullable String check) {}

    @Option(names = "--repo", paramLabel = "DIR", description = "The repository (default: the one you are in).")
    String repo = "";

    @Option(names = "--print", description = "Print the file, and write nothing.")
    boolean print;

    @Override
    int run(CommandContext context) {
        Path top = projectAround(Path.of(repo).toAbsolutePath());
        Path file = top.resolve(".coppice.yaml");
        DetectedBuildCommands commands = new BuildToolDetector(top).detect();
        if (!print) {
            create(file, commands.yaml());
        }
        if (json) {
            context.terminal()
                    .json(new Report(
                            file.toString(), !print, commands.setup(), commands.setupInputs(), commands.check()));
        } else if (print) {
            context.terminal().resultPart(commands.yaml());
        } else {
            context.terminal()
                    .result("Wrote " + file + "\n"
                            + TerminalFormat.table(List.of(
                                    List.of("  setup", requireNonNullElse(commands.setup(), "none found")),
                                    List.of(
                                            "  check",
                                            requireNonNullElse(
                                                    commands.check(),
                                                    "none found; add the command that runs your tests")))));
        }
        Stream.of(commands.setup(), commands.check())
                .flatMap(command ->
                        CommandProgramFinder.missing(command, ProgramFinder.searchPath(context.environment())).stream())
                .distinct()
                .forEach(program -> context.terminal()
                        .progressPart(
                                "coppice: " + program + " is not on your PATH; install it, or change the command\n"));
        return 0;
    }

    private static Path projectAround(Path start) {
        try {
            Path real = start.toRealPath();
            return CheckoutRootFinder.of(real)
                    .map(top -> BuildToolDetector.projectAround(real, top))
                    .orElseThrow(() ->
                            Refusal.badInput(start + " is not in a git repository; go to one, or name it with --repo"));
        } catch (IOException e) {
            throw Refusal.badInput(
                    "cannot open " + start + " (" + TerminalFormat.cause(e) + "); give --repo a repository");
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
                    "cannot write " + file + " (" + TerminalFormat.cause(e) + "); check its folder's permissions");
        }
    }
}
