package dev.coppice.e2e.benchmark;

import dev.coppice.e2e.fleet.FleetFixture;
import dev.coppice.e2e.harness.Processes;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** The cost of a remote start, and of many attempts at once for their orchestrator. Everything shares one machine. */
record Workers(Table table) {
    private static final int AT_ONCE = 200;
    private static final int WORKERS = 4;
    private static final int WATCHED_SECONDS = 30;
    // Silent until all have started, since the workers need this machine's processor to start the others.
    private static final String PRINTER = """
            echo done >result.txt
            exec 8<> <(:)
            %1$s
            while echo a line of the kind that a build prints; do read -rt 1 -u 8; done &
            %1$s
            """.formatted(ScriptPause.HOLD);

    void start() {
        try (FleetFixture fleet = new FleetFixture().configure("", "")) {
            fleet.addWorker("only", 4);
            Server server = new Server(fleet.user.repository());
            // Not counted: they make the mirror, and load both sides' classes.
            IntStream.range(0, 3).forEach(round -> started(server, "on", "pool"));
            started(server);
            List<Samples> times = Samples.byTurns(15, () -> started(server, "on", "pool"), () -> started(server));
            table.longerBy(
                    "`remote`: API submit to first instruction on a worker",
                    "ms",
                    times.get(0),
                    new Table.Side("On this machine", times.get(1)),
                    1000);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static double started(Server server, Object... fields) {
        Instant start = Instant.now();
        String id = server.repository().submit(Stopwatch.STAMP, fields);
        server.awaitEnd(id);
        return Stopwatch.between(start, Stopwatch.stampIn(server.user().log(id)));
    }

    void load() {
        try (FleetFixture fleet = new FleetFixture().configure("", "")) {
            List<ScriptPause> pauses = new ArrayList<>();
            for (int number = 0; number < WORKERS; number++) {
                pauses.add(fleet.addWorker("worker" + number, AT_ONCE / WORKERS));
            }
            Server server = new Server(fleet.user.repository());
            List<String> ids = IntStream.range(0, AT_ONCE)
                    .mapToObj(n -> server.repository().submit(PRINTER, "on", "pool"))
                    .toList();
            Waiting.eventually()
                    .atMost(Duration.ofMinutes(10))
                    .pollInterval(Duration.ofSeconds(2))
                    .until(() -> server.queue().path("running").asInt() == AT_ONCE);
            pauses.forEach(pause -> pause.release(AT_ONCE / WORKERS));
            pauses.forEach(pause -> pause.await(AT_ONCE / WORKERS));
            double share = cpuShare(server);
            Duration before = cpu(server);
            pauses.forEach(pause -> pause.release(AT_ONCE / WORKERS));
            ids.forEach(server::awaitDone);
            table.note(String.format(
                    Locale.ROOT,
                    "In `fleet`, with %d attempts at once, the orchestrator used %.0f%% of one core and at most %.0f MB. Taking in a result cost it %d ms of CPU.",
                    AT_ONCE,
                    100 * share,
                    Memory.megabytes(server, "VmHWM"),
                    cpu(server).minus(before).toMillis() / AT_ONCE));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static double cpuShare(Server server) {
        Duration before = cpu(server);
        double millis = Stopwatch.time(() -> Waiting.pause(Duration.ofSeconds(WATCHED_SECONDS)));
        return cpu(server).minus(before).toMillis() / millis;
    }

    /** Its own and its ended children's, in ticks of 10 ms. */
    private static Duration cpu(Server server) {
        String[] fields = Processes.read(server.pid(), "stat")
                .replaceFirst("(?s).*\\) ", "")
                .split(" ");
        return Duration.ofMillis(10
                * IntStream.rangeClosed(11, 14)
                        .mapToLong(index -> Long.parseLong(fields[index]))
                        .sum());
    }
}
