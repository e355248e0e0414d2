package dev.coppice.orchestrator.config.settings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.coppice.orchestrator.config.channel.NotifyChannel;
import dev.coppice.orchestrator.config.rule.NotNegative;
import dev.coppice.orchestrator.config.rule.Positive;
import dev.coppice.orchestrator.config.rule.Range;
import dev.coppice.orchestrator.config.rule.Required;
import dev.coppice.orchestrator.config.value.ByteSize;
import dev.coppice.orchestrator.config.value.InvalidValue;
import dev.coppice.orchestrator.error.NameSuggestions;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.CacheLimits;
import dev.coppice.worker.spec.CommitAuthor;
import dev.coppice.worker.spec.Price;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** config.yaml on top of the built-in defaults. */
public record Config(
        @JsonPropertyDescription("Attempts that run at once.") @Range(min = 1, max = Config.MOST_PARALLEL)
        int parallel,

        @JsonPropertyDescription(
                "The web UI's port on loopback; 0 picks a free one, as does the default if it is taken.")
        @Range(min = 0, max = 65_535)
        int port,

        @JsonPropertyDescription("The time between TERM and KILL when an attempt is stopped.")
        Duration grace,

        @JsonPropertyDescription("The time limit for each of setup, agent and check.") @Positive
        Duration budget,

        @JsonPropertyDescription("How long ended attempts' worktrees stay.")
        Duration keep,

        @JsonPropertyDescription("How much disk those worktrees may take.")
        ByteSize maxDisk,

        @JsonPropertyDescription("The disk space to leave free.")
        ByteSize minFreeDisk,

        @JsonPropertyDescription("The memory below which nothing starts; by default a tenth, and at most 1GiB.")
        @Nullable
        ByteSize minFreeMemory,

        @JsonPropertyDescription("How long attempts wait for an outage to end before they fail.") @Positive
        Duration outageWait,

        @JsonPropertyDescription(
                "Ready worktrees for each repository, and spare copies of each setup (default: parallel, at most 8).")
        @Range(min = 0, max = Config.MOST_PARALLEL)
        @Nullable
        Integer warmTrees,

        @JsonPropertyDescription(
                "Whether large worktrees are overlays of one shared checkout. Renaming a tracked folder then fails.")
        boolean overlayTrees,

        @JsonPropertyDescription("Whether attempts share what setup made.")
        boolean cacheSetup,

        @JsonPropertyDescription("Holds off sleep while attempts run.")
        boolean keepAwake,

        @JsonPropertyDescription("Ends an agent that is silent for this long.") @Positive @Nullable
        Duration stall,

        @JsonPropertyDescription("Runs in the sandbox before the agent.") @Nullable
        String setup,

        @JsonPropertyDescription("Runs in the sandbox after the agent, and must pass.") @Nullable
        String check,

        @JsonPropertyDescription("The most runs of the check on mixed trees for a task; 0 turns them off.")
        @Range(min = 0, max = 1000)
        int evidenceRuns,

        @JsonPropertyDescription("How long a task's notice waits for those runs.")
        Duration evidenceWait,

        @JsonPropertyDescription("The agent for a task that names none.") @Nullable
        String agent,

        @JsonPropertyDescription("The sandbox profile for a task that names none.")
        String profile,

        @JsonPropertyDescription("The identity on attempts' commits.")
        CommitAuthor author,

        @JsonPropertyDescription("Dollars a day, past which nothing starts.") @Positive @Nullable
        Double dailyCost,

        @JsonPropertyDescription("Unreviewed results, past which nothing starts.")
        @Range(min = 1, max = 100_000)
        @Nullable
        Integer maxUnreviewed,

        @JsonPropertyDescription("Other origins that may reach the web UI.")
        List<String> origins,

        @JsonPropertyDescription("Dollars for a million tokens, by model, in place of the list prices.")
        Map<String, Rates> prices,

        @JsonPropertyDescription("Changes to the built-in agents, and your own.")
        Map<String, AgentDefinition> agents,

        @JsonPropertyDescription("By agent: whether Coppice may use and refresh its login file.")
        Map<String, Boolean> useLogins,

        @JsonPropertyDescription("Sandbox settings under every profile.") @Nullable
        Profile sandbox,

        @JsonPropertyDescription("Temporal, and the port for workers.") @Nullable
        FleetSettings fleet,

        @JsonPropertyDescription("Repositories whose issues and pull requests are followed.")
        List<ForgeSettings> forges,

        @JsonPropertyDescription("Notification channels.") @JsonProperty("notify")
        List<NotifyChannel> channels) {

    static final int MOST_PARALLEL = 1000;
    private static final int MOST_WARM_BY_DEFAULT = 8;

    public Config {

        if (!(author.name() + author.email()).matches("[^<>\\p{Cc}]+")
                || author.name().isBlank()) {
            throw new InvalidValue(
                    "author", " has no name, or has < or > in it; write it like {name: Bot, email: bot@example.com}");
        }
    }

    /** US dollars for a million tokens. Cached tokens cost as much as other input unless they are given. */
    public record Rates(
            @JsonPropertyDescription("For input tokens.") @NotNegative @Required @Nullable
            Double input,

            @JsonPropertyDescription("For output tokens.") @NotNegative @Required @Nullable
            Double output,

            @JsonPropertyDescription("For tokens read from the cache.") @NotNegative @Nullable
            Double cacheRead,

            @JsonPropertyDescription("For tokens written to the cache.") @NotNegative @Nullable
            Double cacheWrite) {
        public Rates {
            if (input == null || output == null) {
                throw new IllegalArgumentException(
                        "a price needs dollars for a million tokens; write it like {input: 3, output: 15}");
            }
        }

        public Price price() {
            double in = requireNonNull(input);
            return new Price(
                    in, requireNonNull(output), requireNonNullElse(cacheRead, in), requireNonNullElse(cacheWrite, in));
        }
    }

    public CacheLimits cacheLimits() {
        return new CacheLimits(
                requireNonNullElse(warmTrees, Math.min(parallel, MOST_WARM_BY_DEFAULT)),
                maxDisk.bytes() / 2,
                minFreeDisk.bytes());
    }

    /** Where a notification's link points. A phone cannot open {@code local}, so a proxy's origin comes first. */
    public String linkBase(String local) {
        return origins.isEmpty() ? local : origins.get(0).replaceFirst("/+$", "");
    }

    /** For an agent as a task names it: {@code NAME} or {@code NAME:MODEL}. */
    public AgentDefinition definitionOf(String choice) {
        return definition(choice.strip().split(":", 2)[0]);
    }

    public AgentDefinition definition(String name) {
        AgentDefinition definition = agents.get(name);
        if (definition == null) {
            throw Refusal.badInput("there is no agent '" + TerminalText.line(name, 40) + "'; "
                    + NameSuggestions.forName(name, agents.keySet()));
        }
        return definition;
    }
}
