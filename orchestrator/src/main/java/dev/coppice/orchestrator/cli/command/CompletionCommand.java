package dev.coppice.orchestrator.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.cli.help.CompletionScriptWriter;
import dev.coppice.orchestrator.config.yaml.YamlFile;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.CoppiceFolders;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Print the script that completes commands and options in a shell.")
final class CompletionCommand extends Subcommand {
    private static final int MOST_TASKS = 50;

    @Parameters(arity = "0..1", paramLabel = "bash|zsh|fish", description = "The shell.")
    String shell = "";

    @Override
    int run(CommandContext context) {
        if (json) {
            throw Refusal.badInput("completion prints a script; leave out --json");
        }
        // For the scripts themselves.
        if (shell.equals("ids") || shell.equals("agents")) {
            (shell.equals("ids") ? ids(context) : agents(context.folders())).forEach(context.terminal()::result);
            return 0;
        }
        CompletionScriptWriter scripts = new CompletionScriptWriter(Commands.syntax());
        context.terminal()
                .resultPart(
                        switch (shell) {
                            case "bash" -> scripts.bash();
                            case "zsh" -> scripts.zsh();
                            case "fish" -> scripts.fish();
                            default -> throw noSuchAction("completion", shell, "bash", "zsh", "fish");
                        });
        return 0;
    }

    /** A key press starts no server. */
    private static Stream<String> ids(CommandContext context) {
        return context.client().connection().probe().stream()
                .flatMap(server -> context.client().tasks(MOST_TASKS).stream())
                .flatMap(task -> Stream.concat(
                        Stream.of(task.id()),
                        task.results().stream()
                                .map(AttemptJson::id)
                                .filter(id -> task.results().size() > 1)));
    }

    private static Stream<String> agents(CoppiceFolders folders) {
        JsonNode own = new YamlFile("config.yaml", YamlFile.textOf(folders.configFile()))
                .tree()
                .path("agents");
        return Stream.of(YamlFile.builtIn("agents.yaml").orElseThrow().tree(), own)
                .flatMap(agents -> agents.properties().stream())
                .map(Map.Entry::getKey)
                .filter(name -> name.matches("[\\w.-]+"))
                .distinct();
    }
}
