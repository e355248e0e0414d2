package dev.coppice.orchestrator.cli.input;

import dev.coppice.orchestrator.api.ImproveRequest;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.cli.client.ApiClient;
import dev.coppice.orchestrator.config.option.OptionField;
import dev.coppice.orchestrator.error.Refusal;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The prompt and the flags of a command that queues a task. */
public final class TaskFlags {
    @Parameters(
            arity = "0..1",
            paramLabel = "PROMPT",
            description = "What the agent should do. For the agent `shell`, a bash script.")
    public @Nullable String prompt;

    @Option(
            names = "--prompt-file",
            order = 20,
            paramLabel = "FILE",
            description = "Read the prompt from a file; - is stdin.")
    public @Nullable String promptFile;

    private final RequestFlags declared = new RequestFlags(OptionField.of(TaskRequest.class));

    public void addTo(CommandSpec command) {
        declared.addTo(command);
    }

    /** One task, which needs a prompt, a template or an issue. */
    public TaskRequest request(ApiClient client, @Nullable ImproveRequest improve) {
        String text = FileOrStdinReader.prompt(prompt, promptFile);
        if (!declared.values().containsKey("template")
                && !declared.values().containsKey("issue")
                && (text == null || text.isBlank())) {
            throw Refusal.badInput(
                    "the prompt is empty; say what to do, in quotes or with --prompt-file FILE (- is stdin)");
        }
        Map<String, @Nullable Object> more = new HashMap<>();
        more.put("prompt", text);
        more.put("improve", improve);
        more.put("environment", client.connection().wantedVariables());
        return declared.task(more);
    }

    /** The defaults for the tasks of a list. */
    public TaskRequest defaults(ApiClient client) {
        return declared.task(Map.of("environment", client.connection().wantedVariables()));
    }
}
