package dev.coppice.e2e.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Waiting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Many trivial tasks, four at a time. Every round has a new user, server and repository. */
final class Throughput {
    private static final int TASKS = Integer.getInteger("benchmark.tasks", 200);
    private static final int AT_ONCE = 4;
    // It commits, since Sandcastle leaves that to the agent.
    private static final String AGENT = "echo done >result.txt && git add result.txt && git commit -qm Result";

    private final Table table;
    private long retries;

    Throughput(Table table) {
        this.table = table;
    }

    void rate() {
        List<Samples> times = Samples.byTurns(3, () -> coppice(TASKS), this::sandcastle);
        String measure = "`rate`: %d trivial tasks, %d at a time".formatted(TASKS, AT_ONCE);
        table.faster(measure, "s", times.get(0), new Table.Side("Sandcastle", times.get(1)), 4);
        if (retries > 0) {
            table.note("In `rate`, " + retries + " of Sandcastle's runs failed and were made again.");
        }
    }

    void scale() {
        List<Samples> times = Samples.byTurns(1, () -> coppice(10 * TASKS), () -> coppice(TASKS));
        String measure = String.format(Locale.ROOT, "`scale`: %,d tasks", 10 * TASKS);
        table.within(measure, "s", times.get(0), new Table.Side(TASKS + " tasks", times.get(1)), 11);
    }

    private static double coppice(int tasks) {
        try (Installation user = new Installation().configure("parallel: " + AT_ONCE)) {
            Server server = new Server(user.repository());
            server.settle(0);
            List<String> ids = new ArrayList<>();
            double millis = Stopwatch.time(() -> {
                IntStream.range(0, tasks).forEach(task -> ids.add(server.submit(AGENT)));
                // They start in order, so the others have ended or are about to.
                server.awaitEnd(ids.get(tasks - 1));
                Waiting.eventually().until(() -> server.queue().path("running").asInt() == 0);
            });
            ids.forEach(server::awaitDone);
            assertThat(user.repository().resultBranches()).hasSize(tasks);
            return millis / 1000;
        }
    }

    private double sandcastle() {
        try (Installation user = new Installation()) {
            Sandcastle sandcastle = new Sandcastle(user.repository());
            user.exec("sync", "--file-system", user.home().toString()).ok();
            List<String> printed = new ArrayList<>();
            double millis = Stopwatch.time(() ->
                    printed.addAll(sandcastle.run(TASKS, AT_ONCE, AGENT).lines().toList()));
            assertThat(Collections.frequency(printed, "commits 1")).isEqualTo(TASKS);
            retries += Collections.frequency(printed, "retried");
            return millis / 1000;
        }
    }
}
