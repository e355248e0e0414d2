package dev.coppice.e2e.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Product;
import java.util.List;
import java.util.stream.IntStream;

/** {@code coppice list} with a screenful of tasks, beside the least that a JVM can do. */
record Listing(Table table) {
    private static final int TASKS = 30;

    void measure() {
        try (Installation user = new Installation()) {
            Server server = new Server(user.repository());
            IntStream.range(0, TASKS)
                    .mapToObj(task -> server.submit("echo done >result.txt"))
                    .toList()
                    .forEach(server::awaitDone);
            server.settle(0);
            Runnable list = () -> assertThat(user.coppice("list").ok().out()).hasLineCount(TASKS + 1);
            Runnable bare =
                    () -> assertThat(user.exec(bareJvm(user)).ok().out()).startsWith("HTTP/1.1 200");
            list.run();
            bare.run();
            List<Samples> times = Samples.byTurns(21, () -> Stopwatch.time(list), () -> Stopwatch.time(bare));
            table.within("`list`: `coppice list`", "ms", times.get(0), new Table.Side("A bare JVM", times.get(1)), 3);
        }
    }

    /** With the launcher's options for a quick start. */
    private static String[] bareJvm(Installation user) {
        return new String[] {
            System.getProperty("java.home") + "/bin/java",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-cp",
            Product.checkout().resolve("e2e/target/test-classes").toString(),
            BareRequest.class.getName(),
            user.data().resolve("run/api.sock").toString()
        };
    }
}
