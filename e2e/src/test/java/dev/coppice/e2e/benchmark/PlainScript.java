package dev.coppice.e2e.benchmark;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Running;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** What one would write by hand: {@code git worktree add}, {@code cp -a} of any dependencies, then bubblewrap. */
record PlainScript(Repository repository) {
    // Adds that run at once now and then read each other's half-made entry, hence the second try.
    private static final String SCRIPT = """
            add() { git worktree add -q -B "script-${0##*/}" "$0" HEAD; }
            add || add
            [ ! -d node_modules ] || cp -a node_modules "$0"
            exec bwrap --unshare-all --new-session --ro-bind / / --proc /proc --dev /dev --tmpfs /tmp \\
              --bind "$PWD/.git" "$PWD/.git" --bind "$0" "$0" --chdir "$0" sh -c "$1"
            """;

    /** Starts {@code count} at once, and returns the time to the last agent's first instruction. */
    double slowestStart(int count) {
        Installation user = repository.installation();
        Path trees = user.home().resolve("trees");
        Instant start = Instant.now();
        List<Running> scripts = IntStream.range(0, count)
                .mapToObj(n ->
                        List.of("sh", "-ec", SCRIPT, trees.resolve("tree" + n).toString(), Stopwatch.STAMP))
                .map(command -> user.start(repository.path(), new byte[0], command))
                .toList();
        Instant last = scripts.stream()
                .map(script -> Stopwatch.stampIn(script.finish().ok().out()))
                .max(Comparator.naturalOrder())
                .orElseThrow();
        user.exec("rm", "-rf", trees.toString()).ok();
        repository.git("worktree", "prune");
        return Stopwatch.between(start, last);
    }
}
