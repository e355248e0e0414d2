package dev.coppice.orchestrator.config.settings;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.coppice.orchestrator.config.rule.Positive;
import dev.coppice.orchestrator.config.rule.Range;
import dev.coppice.orchestrator.config.rule.Required;
import dev.coppice.orchestrator.config.value.ExpectedFormat;
import dev.coppice.orchestrator.config.value.InvalidValue;
import dev.coppice.orchestrator.config.value.ValueRules;
import dev.coppice.orchestrator.config.yaml.YamlFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A repository's {@code .coppice.yaml}. It has no key that could widen the sandbox, name a secret or run on the host. */
public record RepositorySettings(
        @JsonPropertyDescription("Runs in the sandbox before the agent.") @Nullable
        String setup,

        @JsonPropertyDescription(
                "The only files that setup sees. What it makes then serves every commit on which they are equal.")
        @Nullable
        List<String> setupInputs,

        @JsonPropertyDescription("Runs in the sandbox after the agent, and must pass.") @Nullable
        String check,

        @JsonPropertyDescription("Commands that run beside the agent and the check, by name. They start in this order.")
        Map<String, Service> services,

        @JsonPropertyDescription("The server behind each result's Preview link.") @Nullable
        Preview preview,

        @JsonPropertyDescription("The most runs of the check on mixed trees for a task; 0 turns them off.")
        @Range(min = 0, max = 1000)
        @Nullable
        Integer evidenceRuns,

        @JsonPropertyDescription("The time limit for each of setup, agent and check.") @Positive @Nullable
        Duration budget) {
    public static final String FILE = ".coppice.yaml";

    private static final int MOST_ENTRIES = 200;

    /** A database, a cache or the like. */
    @ExpectedFormat("keys with values, such as {run: redis-server, ready: redis-cli ping}")
    public record Service(
            @JsonPropertyDescription("Starts it. It runs anew for the agent and for the check.") @Required
            String run,

            @JsonPropertyDescription("Passes once it is up.") @Nullable
            String ready,

            @JsonPropertyDescription("How long to wait for that (default: 1m).") @Positive @Nullable
            Duration timeout) {
        public Service {
            if (run == null || run.isBlank()) {
                throw new InvalidValue("run", " is missing; give the command that starts the service");
            }
            ValueRules.values(Stream.of(run, ready).filter(Objects::nonNull).toList());
        }
    }

    /** A server that shows a result in the browser. */
    @ExpectedFormat("keys with values, such as {run: npm run dev, port: 3000}")
    public record Preview(
            @JsonPropertyDescription("Starts it, after setup and the services.") @Required
            String run,

            @JsonPropertyDescription("The port on which it listens.") @Required @Range(min = 1024, max = 65_535)
            Integer port,

            @JsonPropertyDescription("How long it runs without a request (default: 10m).") @Positive @Nullable
            Duration idle) {
        public Preview {
            if (run == null || run.isBlank()) {
                throw new InvalidValue("run", " is missing; give the command that starts the server");
            }
            if (port == null) {
                throw new InvalidValue("port", " is missing; give the one on which the server listens");
            }
            ValueRules.values(List.of(run));
        }
    }

    public RepositorySettings {
        List<String> inputs = requireNonNullElse(setupInputs, List.of());
        ValueRules.values(inputs);
        inputs.stream()
                .filter(pattern -> pattern.isBlank() || pattern.matches("(?s)[/~!].*"))
                .findFirst()
                .ifPresent(pattern -> {
                    throw new InvalidValue(
                            "setupInputs",
                            " has '" + pattern
                                    + "'; give paths from this file's folder, such as package.json or 'packages/*/package.json'");
                });
        services.keySet().stream()
                .filter(name -> !name.matches("\\w[\\w-]{0,39}"))
                .findFirst()
                .ifPresent(name -> {
                    throw new InvalidValue(
                            "services", " has one named '" + name + "'; use up to 40 letters, digits, - and _");
                });
        if (inputs.size() > MOST_ENTRIES || services.size() > MOST_ENTRIES) {
            throw new IllegalArgumentException(
                    "setupInputs and services may each have " + MOST_ENTRIES + " entries; list fewer");
        }
    }

    /** Reads the user's checkout, never an agent's tree. */
    public static RepositorySettings of(Path folder) {
        return YamlFile.read(folder.resolve(FILE)).as(RepositorySettings.class);
    }
}
