package dev.coppice.orchestrator.submit;

import dev.coppice.orchestrator.config.settings.RepositorySettings;
import dev.coppice.orchestrator.task.TaskBase;
import dev.coppice.worker.git.CommitSpecialFiles;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.checkout.SandboxCheckoutWarnings;
import dev.coppice.worker.git.checkout.TrackedSecretFileFinder;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.threads.SingleFlight;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/** Finds what a user should know of the commit that a new task starts from. One instance serves one submission. */
final class TaskBaseWarnings {
    private static final int MANY_FILES = 20_000;
    private static final Duration STATUS_DELAY = Duration.ofMillis(120);
    private static final SingleFlight<Path, Boolean> STATUSES = new SingleFlight<>();

    private final Map<TaskBase, List<String>> warnings = new HashMap<>();
    private final Map<Path, Boolean> changed = new HashMap<>();

    List<String> of(UserGitRepository repository, TaskBase source) throws IOException {
        if (!warnings.containsKey(source)) {
            warnings.put(source, find(repository, source));
        }
        return warnings.get(source);
    }

    private static List<String> find(UserGitRepository repository, TaskBase source) throws IOException {
        List<String> found = new ArrayList<>(
                SandboxCheckoutWarnings.of(repository.sourceRepository(), repository.root(), source.base()));
        List<String> leftOut = repository.leftOutOf(source);
        if (!leftOut.isEmpty()) {
            found.add("the base leaves out your uncommitted work inside submodules and nested repositories: "
                    + TerminalText.firstFew(leftOut));
        }
        List<String> secretLike = TrackedSecretFileFinder.in(repository.git(), source.base());
        if (!secretLike.isEmpty()) {
            found.add("tracked files look like secrets, and the agent can read them and all of git's history: "
                    + TerminalText.firstFew(secretLike));
        }
        return found;
    }

    boolean leavesOutChanges(UserGitRepository repository, TaskBase source) {
        return repository.mayLackUncommittedWork(source)
                && changed.computeIfAbsent(repository.root(), root -> {
                    try {
                        return STATUSES.join(root, () -> hasChanges(repository.git(), source));
                    } catch (IOException e) {
                        return false;
                    }
                });
    }

    private static boolean hasChanges(HostGit git, TaskBase source) throws IOException {
        // The attempt is starting meanwhile, and `git status` on a large tree would slow it down.
        if (CommitSpecialFiles.of(git, source.base()).files() > MANY_FILES) {
            LockSupport.parkNanos(STATUS_DELAY.toNanos());
        }
        // Coppice's own file is read from the checkout.
        return git.entries("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty").stream()
                .anyMatch(entry -> !entry.matches("(?s)...(.*/)?" + Pattern.quote(RepositorySettings.FILE)));
    }
}
