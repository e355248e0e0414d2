package dev.coppice.orchestrator.retention;

import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.worker.git.HostGit;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives the pins that version 0.1.0 made for this data folder's tasks the folder's suffix. Safe to repeat. */
public final class PinsMigration {
    private static final Logger LOG = LoggerFactory.getLogger(PinsMigration.class);

    private PinsMigration() {}

    /** A repository that is away, or that git cannot change now, is tried again at the next start. Blocks. */
    public static void run(TaskStore store, UserEnvironment user, TaskRefs refs) {
        store.read(tables -> tables.refs().oldPins()).forEach((repo, commits) -> {
            try {
                if (Files.isDirectory(repo)) {
                    rename(HostGit.in(repo, user.variables()), commits, refs);
                    store.apply(transaction -> transaction.tables().refs().forgetOldPins(repo));
                }
            } catch (IOException e) {
                LOG.warn("cannot rename refs in {}: {}", repo, e.getMessage());
            }
        });
    }

    /** In one transaction of git's, so that no commit is ever without a pin. */
    private static void rename(HostGit git, Set<String> commits, TaskRefs refs) throws IOException {
        List<String> commands = TaskRefs.pins(git).stream()
                .filter(commits::contains)
                .flatMap(commit ->
                        Stream.of("update " + refs.pinOf(commit) + " " + commit, "delete " + TaskRefs.BASES + commit))
                .toList();
        if (!commands.isEmpty()) {
            git.feed(commands, "update-ref", "--stdin");
        }
    }
}
