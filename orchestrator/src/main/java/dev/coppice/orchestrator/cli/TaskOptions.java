package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.ImproveRequest;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TaskRequest;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that describe a task. The server checks their values. */
final class TaskOptions {
    @Parameters(
            arity = "0..1",
            paramLabel = "PROMPT",
            description = "What the agent should do. For the agent `shell`, a bash script.")
    @Nullable
    String prompt;

    @Option(names = "--prompt-file", paramLabel = "FILE", description = "Read the prompt from a file; - is stdin.")
    @Nullable
    String promptFile;

    @Mixin
    SandboxOptions sandbox = new SandboxOptions();

    @Option(names = "--agent", paramLabel = "NAME[:MODEL]", description = "The agent. Repeat it to race several.")
    @Nullable
    List<String> agents;

    @Option(names = "-n", paramLabel = "N", description = "Attempts for each agent (default: 1).")
    @Nullable
    Integer attempts;

    @Option(names = "--budget", paramLabel = "TIME", description = "The time limit, such as 90s, 30m or 2h.")
    @Nullable
    String budget;

    @Option(names = "--check", paramLabel = "CMD", description = "Run in the sandbox after the agent; it must pass.")
    @Nullable
    String check;

    @Option(names = "--title", paramLabel = "TEXT", description = "The task's name (default: from the prompt).")
    @Nullable
    String title;

    @Option(names = "--template", paramLabel = "NAME", description = "A task template; `coppice templates` lists them.")
    @Nullable
    String template;

    @Option(names = "--param", paramLabel = "NAME=VALUE", description = "A parameter of the template. Repeatable.")
    @Nullable
    Map<String, String> parameters;

    @Option(names = "--stall", paramLabel = "TIME", description = "End an agent that is silent for this long.")
    @Nullable
    String stall;

    @Option(names = "--max-cost", paramLabel = "USD", description = "End an attempt that has cost more.")
    @Nullable
    Double maxCost;

    @Option(names = "--repair", paramLabel = "N", description = "Hand a failed check back to the agent, up to N times.")
    @Nullable
    Integer repair;

    @Option(names = "--plan", description = "Only write a plan, for `reply --approve` to carry out.")
    @Nullable
    Boolean plan;

    @Option(names = "--pr", description = "Push the best done attempt and open a pull request for it.")
    @Nullable
    Boolean pr;

    @Option(names = "--after", paramLabel = "ID", description = "Start from that task's result, once there is one.")
    @Nullable
    String after;

    @Option(names = "--priority", paramLabel = "N", description = "Higher runs first (default: 0).")
    @Nullable
    Integer priority;

    @Option(
            names = "--on",
            paramLabel = "LABEL",
            description = "Run on the workers with this label, not on this machine.")
    @Nullable
    String on;

    @Nullable
    ImproveRequest improve;

    TaskJson submit(Client client) {
        return client.add(request(client));
    }

    TaskRequest request(Client client) {
        String text = TextInput.prompt(prompt, promptFile);
        if (template == null && (text == null || text.isBlank())) {
            throw Refusal.badInput(
                    "the prompt is empty; say what to do, in quotes or with --prompt-file FILE (- is stdin)");
        }
        return request(client, text);
    }

    TaskRequest request(Client client, @Nullable String text) {
        return new TaskRequest(
                text,
                sandbox.repository(),
                title,
                sandbox.base,
                sandbox.dirty,
                agents,
                attempts,
                template,
                parameters,
                sandbox.profile,
                budget,
                stall,
                maxCost,
                sandbox.setup,
                check,
                repair,
                plan,
                pr,
                sandbox.network,
                sandbox.allow,
                after,
                priority,
                on,
                improve,
                null,
                client.connection().wantedVariables());
    }
}
