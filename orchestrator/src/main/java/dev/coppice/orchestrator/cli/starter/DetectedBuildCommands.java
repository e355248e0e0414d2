package dev.coppice.orchestrator.cli.starter;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How to prepare and test a repository, and the files that said so. */
public record DetectedBuildCommands(
        List<String> sources,
        @Nullable String setup,
        @Nullable List<String> setupInputs,
        @Nullable String check) {
    static final DetectedBuildCommands NONE = new DetectedBuildCommands(List.of(), null, null);

    DetectedBuildCommands(List<String> sources, @Nullable String setup, @Nullable String check) {
        this(sources, setup, null, check);
    }

    DetectedBuildCommands reading(@Nullable List<String> inputs) {
        return new DetectedBuildCommands(sources, setup, setup == null ? null : inputs, check);
    }

    DetectedBuildCommands(String source, @Nullable String setup, @Nullable String check) {
        this(List.of(source), setup, check);
    }

    DetectedBuildCommands and(DetectedBuildCommands other) {
        List<String> inputs = setup == null
                ? other.setupInputs
                : other.setup == null
                        ? setupInputs
                        : setupInputs == null || other.setupInputs == null
                                ? null
                                : Stream.concat(setupInputs.stream(), other.setupInputs.stream())
                                        .distinct()
                                        .toList();
        return new DetectedBuildCommands(
                Stream.concat(sources.stream(), other.sources.stream()).toList(),
                both(setup, other.setup),
                inputs,
                both(check, other.check));
    }

    private static @Nullable String both(@Nullable String first, @Nullable String second) {
        return first == null ? second : second == null ? first : first + " && " + second;
    }

    /** The commands are all written in {@link BuildToolDetector}, and none needs quotes. */
    public String yaml() {
        return """
                # Coppice's settings for this repository. Options on the command line override them.
                # %s

                # Runs in the sandbox before the agent. What only it writes stays off the branch.
                %s

                # The only files that setup sees. It then runs once for all commits on which they are equal.
                %s

                # Runs in the sandbox after the agent. An attempt is done only if it passes.
                %s

                # Each attempt gets its own, up for the agent and the check.
                # services:
                #   cache: {run: redis-server --dir /tmp, ready: redis-cli ping}

                # The time limit for each of setup, agent and check, such as 90s, 20m or 1h30m.
                # budget: 30m
                """.formatted(
                        sources.isEmpty()
                                ? "No known build file was found, so fill in the commands."
                                : "The commands were guessed from " + String.join(", ", sources) + ".",
                        setup == null ? "# setup: ./install-dependencies.sh" : "setup: " + setup,
                        setupInputs == null
                                ? "# setupInputs: [dependencies.lock]"
                                : setupInputs.stream()
                                        .map(pattern -> pattern.contains("*") ? "'" + pattern + "'" : pattern)
                                        .collect(Collectors.joining(", ", "setupInputs: [", "]")),
                        check == null ? "# check: ./run-tests.sh" : "check: " + check);
    }
}
