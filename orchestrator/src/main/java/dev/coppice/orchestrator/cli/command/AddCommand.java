package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.BatchRequest;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.cli.client.ApiClient;
import dev.coppice.orchestrator.cli.input.FileOrStdinReader;
import dev.coppice.orchestrator.cli.input.TaskFlags;
import dev.coppice.orchestrator.cli.render.TaskReport;
import dev.coppice.orchestrator.error.Refusal;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

@Command(description = "Queue a task and print its id.")
final class AddCommand extends Subcommand {
    @Mixin
    TaskFlags options = new TaskFlags();

    @Option(
            names = "--from",
            order = 21,
            paramLabel = "FILE",
            description = "Queue every task of a YAML or JSON list, or a Markdown checklist; - is stdin.")
    @Nullable
    String from;

    @Override
    void addOptions(CommandSpec spec) {
        options.addTo(spec);
    }

    @Override
    int run(CommandContext context) {
        List<TaskJson> tasks = from == null
                ? List.of(context.client().add(options.request(context.client(), null)))
                : submitAll(context.client(), from);
        new TaskReport(context.terminal()).warn(tasks);
        if (json) {
            context.terminal().json(from == null ? tasks.get(0) : tasks);
        } else {
            tasks.forEach(task -> context.terminal().result(task.id()));
        }
        return 0;
    }

    private List<TaskJson> submitAll(ApiClient client, String file) {
        if (options.prompt != null || options.promptFile != null) {
            throw Refusal.badInput("both a prompt and --from were given; leave one out");
        }
        String text = FileOrStdinReader.read(file, "--from");
        String name = file.equals("-")
                ? FileOrStdinReader.name(file)
                : Path.of(file).toAbsolutePath().normalize().toString();
        return client.addAll(new BatchRequest(name, text, options.defaults(client)));
    }
}
