package dev.coppice.orchestrator.api;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.coppice.orchestrator.config.option.DeclaresOption;
import dev.coppice.orchestrator.config.rule.MustParseAs;
import dev.coppice.orchestrator.config.rule.Positive;
import dev.coppice.orchestrator.config.rule.Range;
import dev.coppice.orchestrator.config.rule.Required;
import dev.coppice.orchestrator.config.value.ExpectedFormat;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.worker.egress.AllowedHostRule;
import dev.coppice.worker.spec.NetworkMode;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code POST /api/v1/tasks}, and an entry of a task list or template. Every task option is declared here.
 * Values are as the user typed them; the server checks them all.
 *
 * @param repo an absolute path by the time that it is checked
 */
@ExpectedFormat(
        value = "a prompt, or keys with values",
        unknownKeyAdvice = "put quotes around a prompt that has a colon")
public record TaskRequest(
        @JsonPropertyDescription("What the agent should do.") @Nullable
        String prompt,

        @DeclaresOption(
                flag = "--repo",
                value = "DIR",
                order = 40,
                description = "The repository (default: the one you are in).",
                label = "Repository",
                placedByHand = true,
                shell = true)
        @Nullable
        String repo,

        @DeclaresOption(
                flag = "--title",
                value = "TEXT",
                order = 24,
                description = "The name of the task and its branches (default: from the prompt).",
                label = "Title")
        @Nullable
        String title,

        @DeclaresOption(
                flag = "--base",
                value = "REV",
                order = 41,
                description = "The branch or commit to start from (default: HEAD).",
                label = "Base",
                example = "HEAD",
                shell = true)
        @Nullable
        String base,

        @DeclaresOption(
                flag = "--dirty",
                order = 42,
                description = "Start from your uncommitted work, new files included.",
                label = "Start from my uncommitted work",
                shell = true)
        @Nullable
        Boolean dirty,

        @DeclaresOption(
                flag = "--agent",
                value = "NAME[:MODEL]",
                order = 30,
                description = "An agent, as NAME or NAME:MODEL. Several race each other.",
                label = "Agents",
                placedByHand = true)
        @JsonAlias("agent")
        @Nullable
        List<String> agents,

        @DeclaresOption(
                flag = "-n",
                value = "N",
                order = 31,
                description = "Attempts for each agent (default: 1).",
                label = "Attempts",
                example = "1")
        @JsonAlias("n")
        @Range(min = 1, max = TaskRequest.MOST_ATTEMPTS)
        @Nullable
        Integer attempts,

        @DeclaresOption(
                flag = "--effort",
                value = "LEVEL",
                order = 33,
                description =
                        "How hard the model thinks, such as low or high. Several, as in low,high, race each other.",
                label = "Effort",
                example = "high")
        @Nullable
        String effort,

        @DeclaresOption(
                flag = "--issue",
                value = "N",
                order = 25,
                description = "Take the prompt from this issue of the repository's forge, by number or URL.",
                label = "Issue",
                example = "12")
        @Nullable
        String issue,

        @DeclaresOption(
                flag = "--template",
                value = "NAME",
                order = 22,
                description = "A task template; `coppice templates` lists them.",
                label = "Template",
                placedByHand = true)
        @Nullable
        String template,

        @DeclaresOption(
                flag = "--param",
                value = "NAME=VALUE",
                order = 23,
                description = "Values for the template's parameters.",
                label = "Parameters",
                placedByHand = true)
        @Nullable
        Map<String, String> parameters,

        @DeclaresOption(
                flag = "--profile",
                value = "NAME",
                order = 60,
                description = "The sandbox profile.",
                label = "Profile",
                shell = true)
        @Nullable
        String profile,

        @DeclaresOption(
                flag = "--budget",
                value = "TIME",
                order = 55,
                description = "The time limit for each of setup, agent and check, such as 90s, 30m or 2h.",
                label = "Time budget",
                placedByHand = true)
        @MustParseAs(Duration.class)
        @Positive
        @Nullable
        String budget,

        @DeclaresOption(
                flag = "--stall",
                value = "TIME",
                order = 56,
                description = "End an agent that is silent for this long.",
                label = "Stall limit",
                example = "10m")
        @MustParseAs(Duration.class)
        @Positive
        @Nullable
        String stall,

        @DeclaresOption(
                flag = "--max-cost",
                value = "USD",
                order = 57,
                description = "End an attempt that has cost more US dollars.",
                label = "Cost limit",
                example = "2.50")
        @JsonAlias("max-cost")
        @Positive
        @Nullable
        Double maxCost,

        @DeclaresOption(
                flag = "--setup",
                value = "CMD",
                order = 50,
                description = "Runs in the sandbox before the agent.",
                label = "Setup",
                example = "npm ci",
                shell = true)
        @Nullable
        String setup,

        @DeclaresOption(
                flag = "--check",
                value = "CMD",
                order = 51,
                description = "Runs in the sandbox after the agent, and must pass.",
                label = "Check",
                placedByHand = true)
        @Nullable
        String check,

        @DeclaresOption(
                flag = "--repair",
                value = "N",
                order = 52,
                description = "How many times a failed check, or a serious finding, goes back to the agent.",
                label = "Repairs",
                example = "0")
        @Range(min = 0, max = 20)
        @Nullable
        Integer repair,

        @DeclaresOption(
                flag = "--evidence-runs",
                value = "N",
                order = 53,
                description = "The most runs of the check on mixed trees (default: 30); 0 turns them off.",
                label = "Evidence runs",
                example = "30")
        @JsonAlias("evidence-runs")
        @Range(min = 0, max = 1000)
        @Nullable
        Integer evidenceRuns,

        @DeclaresOption(
                flag = "--review",
                value = "NAME[:MODEL]",
                order = 54,
                description = "An agent that reviews the results without knowing whose they are.",
                label = "Reviewer",
                example = "codex")
        @Nullable
        String review,

        @DeclaresOption(
                flag = "--plan",
                order = 32,
                description = "Only write a plan, for `reply --approve` to carry out.",
                label = "Plan first",
                placedByHand = true)
        @Nullable
        Boolean plan,

        @DeclaresOption(
                flag = "--pr",
                order = 72,
                description = "Push the best done attempt and open a pull request for it.",
                label = "Open a pull request for the best result")
        @Nullable
        Boolean pr,

        @DeclaresOption(
                flag = "--land",
                order = 49,
                description = "Land the best done attempt unattended, if its check passes and its evidence is clean.",
                label = "Land the best result if its evidence is clean")
        @Nullable
        Boolean land,

        @DeclaresOption(
                flag = "--network",
                value = "MODE",
                order = 61,
                description =
                        "What the sandbox may reach: none, allowlist, public, or host, which includes this machine's local services.",
                label = "Network",
                shell = true)
        @MustParseAs(NetworkMode.class)
        @Nullable
        String network,

        @DeclaresOption(
                flag = "--allow",
                value = "HOST[:PORT]",
                order = 62,
                description = "Hosts that the sandbox may reach, as HOST or HOST:PORT.",
                label = "Allowed hosts",
                example = "example.org db.test:5432",
                shell = true)
        @MustParseAs(AllowedHostRule.class)
        @Nullable
        List<String> allow,

        @DeclaresOption(
                flag = "--after",
                value = "ID",
                order = 43,
                description =
                        "Wait for that task, and start from its result. A task list may also give an earlier title, or previous.",
                label = "After",
                example = "12")
        @Nullable
        String after,

        @DeclaresOption(
                flag = "--priority",
                value = "N",
                order = 71,
                description = "Higher runs first (default: 0).",
                label = "Priority",
                example = "0")
        @Range(min = -1_000_000, max = 1_000_000)
        @Nullable
        Integer priority,

        @DeclaresOption(
                flag = "--on",
                value = "LABEL",
                order = 70,
                description = "Run on the workers with this label, not on this machine.",
                label = "Workers")
        @Nullable
        String on,

        @JsonPropertyDescription("Makes the task a loop of experiments against one metric.") @Nullable
        ImproveRequest improve,

        @JsonPropertyDescription("Scripts to race, in place of agents.") @Nullable
        List<Script> scripts,

        @JsonPropertyDescription("The variables that the server's wantedVariables names. They are held in memory only.")
        @Nullable
        Map<String, String> environment) {
    public static final int MOST_ATTEMPTS = 100;

    /** An attempt of the {@code shell} agent with a script of its own. */
    public record Script(
            @JsonPropertyDescription("The attempt's name.") @Required
            String label,

            @JsonPropertyDescription("A bash script.") @Required
            String script) {}

    /** A request with only the named fields. An empty list is left out, like a form's empty field. */
    public static TaskRequest of(Map<String, ?> fields) {
        Map<String, ?> given = new HashMap<>(fields);
        given.values().removeIf(List.of()::equals);
        return RecordFields.create(TaskRequest.class, given);
    }

    /** This request, with what it leaves out taken from {@code defaults}. An empty list means none. */
    public TaskRequest over(TaskRequest defaults) {
        Map<String, Object> merged = RecordFields.values(defaults);
        merged.putAll(RecordFields.values(this));
        return RecordFields.create(TaskRequest.class, merged);
    }

    /** The same without the named fields. */
    public TaskRequest without(String... names) {
        Map<String, Object> rest = RecordFields.values(this);
        Stream.of(names).forEach(rest::remove);
        return RecordFields.create(TaskRequest.class, rest);
    }

    /** Safe to store, since only {@code environment} holds secrets. */
    public TaskRequest withoutEnvironment() {
        return without("environment");
    }

    @Override
    public String toString() {
        return "TaskRequest[" + title + "]";
    }
}
