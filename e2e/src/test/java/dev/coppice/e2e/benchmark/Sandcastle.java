package dev.coppice.e2e.benchmark;

import dev.coppice.e2e.harness.Product;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Running;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** The Sandcastle that bin/benchmark installs, with its bwrap provider and its branch strategy. */
final class Sandcastle {
    private final Repository repository;
    private final Path driver;
    private int runs;

    Sandcastle(Repository repository) {
        this.repository = repository;
        Path checkout = Product.checkout();
        driver = checkout.resolve(".build/benchmark/sandcastle/driver.mjs");
        Path source = checkout.resolve("e2e/src/test/resources/benchmark/sandcastle.mjs");
        // Beside node_modules, where its imports are found.
        repository
                .installation()
                .exec("cp", source.toString(), driver.toString())
                .ok();
    }

    /** The time from starting Node to the agent's first instruction. Sandcastle removes the worktree itself. */
    double start() {
        Instant start = Instant.now();
        return Stopwatch.between(start, Stopwatch.stampIn(run(1, 1, Stopwatch.STAMP)));
    }

    /** Runs all the tasks from one Node process, and returns what it printed. */
    String run(int tasks, int atOnce, String script) {
        List<String> command = List.of(
                node(),
                driver.toString(),
                "sandcastle" + ++runs,
                Integer.toString(tasks),
                Integer.toString(atOnce),
                script);
        Running node = repository.installation().start(repository.path(), new byte[0], command);
        // Many tasks take longer than a test would wait.
        node.handle().onExit().join();
        return node.finish().ok().out();
    }

    // The made-up user's PATH does not have a Node that a version manager installed.
    private static String node() {
        return Stream.of(System.getenv("PATH").split(":"))
                .map(folder -> Path.of(folder, "node"))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow()
                .toString();
    }
}
