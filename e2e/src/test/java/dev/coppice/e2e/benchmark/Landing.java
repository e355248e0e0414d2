package dev.coppice.e2e.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Repository;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lands results that do not conflict, on a target that has moved: with one command, and with one for each. */
record Landing(Table table) {
    private static final int RESULTS = 20;

    // Slow only on the target, so that making the results takes no time.
    private static final String CHECK = "test ! -e slow || sleep 10";

    void measure() {
        List<Samples> times = Samples.byTurns(
                1,
                () -> seconds(Landing::accept),
                () -> seconds((user, ids) -> ids.forEach(id -> accept(user, List.of(id)))));
        table.faster(
                "`landing`: 20 results with a 10 s check",
                "s",
                times.get(0),
                new Table.Side("One by one", times.get(1)),
                10);
    }

    private static void accept(Installation user, List<String> ids) {
        user.coppice(Stream.concat(Stream.of("accept"), ids.stream()).toArray(String[]::new))
                .ok();
    }

    private static double seconds(BiConsumer<Installation, List<String>> land) {
        try (Installation user = new Installation()) {
            Repository repository = user.repository();
            Server server = new Server(repository);
            List<String> ids = IntStream.range(0, RESULTS)
                    .mapToObj(n -> repository.submit("echo done >result" + n, "check", CHECK))
                    .toList();
            ids.forEach(server::awaitDone);
            repository.commit("slow", "");
            server.settle(0);
            double millis = Stopwatch.time(() -> land.accept(user, ids));
            assertThat(repository.git("ls-files", "result*")).hasLineCount(RESULTS);
            return millis / 1000;
        }
    }
}
