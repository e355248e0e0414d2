package dev.coppice.e2e.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Result;
import dev.coppice.e2e.harness.Waiting;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The measures on one repository. They share one server, whose pool is resized between them. */
final class Starts implements AutoCloseable {
    private static final int USUAL_POOL = 4;
    private static final int BURST = 8;
    // It stays, as a real agent does, so that saving its work does not compete with the other starts of a burst.
    private static final String STAYING_AGENT = Stopwatch.STAMP + "\nexec sleep 600";

    private static final String EDITING_AGENT =
            "sleep 2\necho more >>" + LargeRepository.A_FILE + "\n" + Stopwatch.STAMP;

    private final Table table;
    private final Function<Installation, Repository> project;
    private Server server;
    private int pool;

    /** {@code project} is called at the first measure. */
    Starts(Table table, Function<Installation, Repository> project) {
        this.table = table;
        this.project = project;
    }

    void warm() {
        prepare(USUAL_POOL, true);
        List<Samples> times = byTurns(7, () -> submitted(1), () -> scripts(1));
        table.faster("`warm`: API submit to first instruction", "ms", times.get(0), script(times.get(1)), 30);
    }

    void throughAdd() {
        prepare(USUAL_POOL, true);
        List<Samples> times = byTurns(7, this::added, new Sandcastle(server.repository())::start);
        Table.Side peer = new Table.Side("Sandcastle", times.get(1));
        table.faster("`add`: `coppice add` to first instruction", "ms", times.get(0), peer, 10);
    }

    void save() {
        prepare(USUAL_POOL, true);
        // The first one refreshes the index.
        status();
        List<Samples> times = byTurns(7, this::saved, this::status);
        Table.Side peer = new Table.Side("`git status`", times.get(1));
        table.within("`save`: agent's exit to branch", "ms", times.get(0), peer, 3);
    }

    void cold() {
        prepare(BURST, false);
        List<Samples> times = byTurns(7, () -> submitted(1), () -> scripts(1));
        table.faster("`cold`: API submit to first instruction, no pool", "ms", times.get(0), script(times.get(1)), 1);
    }

    void burst() {
        prepare(BURST, true);
        compareBurst("`burst`: the slowest of 8", () -> submitted(BURST));
    }

    void coldBurst() {
        prepare(BURST, false);
        compareBurst("`cold-burst`: the slowest of 8, no pool", () -> submitted(BURST));
    }

    void overlay() {
        prepare(BURST, false);
        server.user().configure("parallel: " + BURST + "\nwarmTrees: 0\noverlayTrees: true");
        compareBurst("`overlay`: the slowest of 8, nothing ready", this::burstThenCleaned);
        submitted(1);
        status();
        List<Samples> times = byTurns(7, this::saved, this::status);
        table.within(
                "`overlay`: agent's exit to branch",
                "ms",
                times.get(0),
                new Table.Side("`git status`", times.get(1)),
                3);
    }

    void withDependencies() {
        prepare(USUAL_POOL, true);
        List<Samples> times = byTurns(7, () -> submitted(1), () -> scripts(1));
        Table.Side peer = new Table.Side("The script with `cp -a`", times.get(1));
        table.faster("`deps`: API submit to first instruction", "ms", times.get(0), peer, 20);
    }

    void throughRun() {
        prepare(USUAL_POOL, true);
        List<Samples> times = byTurns(7, this::ran, this::copiedDependencies);
        Table.Side peer = new Table.Side("`cp -a`", times.get(1));
        table.faster("`deps-run`: `coppice run` to first instruction", "ms", times.get(0), peer, 5);
    }

    void cleanCheck() {
        prepare(USUAL_POOL, true);
        status();
        List<Samples> times = byTurns(7, this::checked, this::status);
        Table.Side peer = new Table.Side("`git status`", times.get(1));
        table.within("`deps-check`: agent's exit to the clean check's first instruction", "ms", times.get(0), peer, 5);
    }

    private double burstThenCleaned() {
        double millis = submitted(BURST);
        server.user().coppice("clean").ok();
        return millis;
    }

    private void compareBurst(String measure, DoubleSupplier coppice) {
        List<Samples> times = byTurns(3, coppice, () -> scripts(1), () -> scripts(BURST));
        table.faster(measure, "ms", times.get(0), new Table.Side("One script", times.get(1)), 1);
        table.faster(measure, "ms", times.get(0), new Table.Side("8 scripts at once", times.get(2)), 1);
    }

    private static Table.Side script(Samples samples) {
        return new Table.Side("The script", samples);
    }

    private void prepare(int parallel, boolean warm) {
        if (server == null) {
            server = new Server(project.apply(new Installation()));
        }
        pool = warm ? parallel : 0;
        server.user().configure("parallel: " + parallel + (warm ? "" : "\nwarmTrees: 0"));
        // Not counted: the pool fills only after a first attempt.
        submitted(1);
    }

    private List<Samples> byTurns(int rounds, DoubleSupplier... sides) {
        return Samples.byTurns(
                rounds,
                Stream.of(sides)
                        .<DoubleSupplier>map(side -> () -> {
                            server.settle(pool);
                            return side.getAsDouble();
                        })
                        .toArray(DoubleSupplier[]::new));
    }

    private double scripts(int count) {
        return new PlainScript(server.repository()).slowestStart(count);
    }

    private double submitted(int count) {
        ExecutorService clients = Executors.newFixedThreadPool(count);
        try {
            Instant start = Instant.now();
            List<CompletableFuture<String>> ids = IntStream.range(0, count)
                    .mapToObj(n -> CompletableFuture.supplyAsync(() -> server.submit(STAYING_AGENT), clients))
                    .toList();
            return slowestStart(start, ids.stream().map(CompletableFuture::join).toList());
        } finally {
            clients.shutdown();
        }
    }

    private double added() {
        String repo = server.repository().path().toString();
        Instant start = Instant.now();
        Result added = server.user().coppice("add", "--repo", repo, "--agent", "shell", "--", STAYING_AGENT);
        return slowestStart(start, List.of(added.ok().out().strip()));
    }

    private double ran() {
        Instant start = Instant.now();
        Result result = server.user()
                .coppice("run", "--json", "--agent", "shell", "--", Stopwatch.STAMP + "\necho done >result.txt");
        String id = result.ok().json().path("id").asText();
        Instant stamp = Stopwatch.stampIn(server.user().log(id));
        discard(id);
        return Stopwatch.between(start, stamp);
    }

    private double copiedDependencies() {
        String from = server.repository().path().resolve("node_modules").toString();
        String to = server.user().home().resolve("copy").toString();
        double millis =
                Stopwatch.time(() -> server.user().exec("cp", "-a", from, to).ok());
        server.user().exec("rm", "-rf", to).ok();
        return millis;
    }

    private double checked() {
        String id = server.repository().submit(EDITING_AGENT, "check", Stopwatch.STAMP + "; test -d node_modules");
        server.awaitDone(id);
        String log = server.user().log(id);
        discard(id);
        return Stopwatch.between(Stopwatch.stampIn(log), Stopwatch.stampIn(log.substring(log.indexOf("── check"))));
    }

    private double slowestStart(Instant start, List<String> ids) {
        Instant last = ids.stream()
                .map(this::awaitStamp)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        ids.forEach(id -> server.user().api("POST", "/tasks/" + id + "/cancel", ""));
        ids.forEach(this::discard);
        return Stopwatch.between(start, last);
    }

    private Instant awaitStamp(String id) {
        // The agent notes the time itself, so looking seldom costs no accuracy.
        Duration seldom = Duration.ofMillis(500);
        Waiting.eventually()
                .pollDelay(seldom)
                .pollInterval(seldom)
                .until(() -> server.user().log(id).contains("stamp=")
                        || server.user().task(id).path("ended").asBoolean());
        return Stopwatch.stampIn(server.user().log(id));
    }

    private double saved() {
        String id = server.submit(EDITING_AGENT);
        Path ref = server.repository()
                .path()
                .resolve(
                        ".git/refs/heads/" + server.awaitDone(id).path("branch").asText());
        double millis = Stopwatch.between(
                Stopwatch.stampIn(server.user().log(id)),
                Instant.ofEpochMilli(ref.toFile().lastModified()));
        assertThat(millis).as("the time until %s was written", ref).isPositive();
        discard(id);
        return millis;
    }

    private double status() {
        Repository repository = server.repository();
        repository.write(LargeRepository.A_FILE, "changed\n");
        double millis = Stopwatch.time(() -> repository.git("status", "--porcelain"));
        repository.git("checkout", "--", LargeRepository.A_FILE);
        return millis;
    }

    private void discard(String id) {
        server.awaitEnd(id);
        server.user().api("POST", "/tasks/" + id + "/discard", "");
    }

    @Override
    public void close() {
        if (server != null) {
            server.user().close();
        }
    }
}
