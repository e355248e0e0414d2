package dev.coppice.orchestrator.execution;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.CheckoutAgentSetupFinder;
import dev.coppice.orchestrator.config.settings.RepositorySettings;
import dev.coppice.orchestrator.task.Task;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** A project's {@code preview}. {@code folder} holds the file that names it, and is where it runs. */
record PreviewSettings(String run, int port, Duration idle, String folder) {
    private static final Duration IDLE = Duration.ofMinutes(10);

    /** The nearest in the user's checkout as it is now, so that one which is added serves earlier results too. Blocks. */
    static Optional<PreviewSettings> of(Task task) {
        return CheckoutAgentSetupFinder.levelsDownTo(task.options().project().folder()).stream()
                .flatMap(level -> Stream.ofNullable(
                                RepositorySettings.of(task.source().repo().resolve(level))
                                        .preview())
                        .map(preview -> new PreviewSettings(
                                preview.run(), preview.port(), requireNonNullElse(preview.idle(), IDLE), level)))
                .reduce((outer, inner) -> inner);
    }
}
