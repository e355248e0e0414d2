package dev.coppice.e2e.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.WaitUntilState;
import dev.coppice.e2e.harness.Chromium;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Tab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Times the first screen of large pages against small ones, by turns. See docs/performance.md. */
class PagesBenchmark {
    private static final int ROUNDS = Samples.rounds(15);
    private static final int WARM_UP = Math.min(5, ROUNDS);

    /** Runs in every page, and notes when the frame that first holds the awaited thing has been drawn. */
    private static final String STOPWATCH = """
            window.firstScreen = new Promise(resolve => {
              const shown = () => location.pathname === "/" ? document.readyState !== "loading" && document.querySelector(".row")
                  : location.pathname.endsWith("/diff") ? document.querySelector(".code")
                  : document.getElementById("log")?.firstChild;
              const look = () => shown() ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look);
              requestAnimationFrame(look);
            });""";

    private record Side(Tab tab, IntFunction<String> pathInRound) {}

    @Test
    void measure() throws IOException, SQLException {
        try (Chromium chromium = new Chromium();
                Installation few = new Installation();
                Installation many = new Installation();
                Installation large = new Installation()) {
            fillHistory(chromium, few, 10);
            fillHistory(chromium, many, 10_000);
            try (Tab small = timed(chromium, few);
                    Tab big = timed(chromium, many);
                    Tab tab = timed(chromium, large)) {
                String shortLog = run(tab, large, logOf(10_000));
                String longLog = run(tab, large, logOf(200_000_000));
                // The server caches a diff, so each round opens one that it has never seen.
                List<String> narrow = diffs(tab, large, 5);
                List<String> wide = diffs(tab, large, 5000);
                System.out.println("Load: " + Files.readString(Path.of("/proc/loadavg")));
                compare("Board, 10 and 10,000 tasks", new Side(small, round -> "/"), new Side(big, round -> "/"));
                compare("Log, 10 KB and 200 MB", new Side(tab, round -> shortLog), new Side(tab, round -> longLog));
                compare("Diff, 5 and 5,000 files", new Side(tab, narrow::get), new Side(tab, wide::get));
                System.out.println("Load: " + Files.readString(Path.of("/proc/loadavg")));
            }
        }
    }

    private static void compare(String name, Side small, Side large) {
        List<Side> sides = List.of(small, large);
        List<List<Double>> times = List.of(new ArrayList<>(), new ArrayList<>());
        for (int round = 0; round < WARM_UP + ROUNDS; round++) {
            for (int side : round % 2 == 0 ? List.of(0, 1) : List.of(1, 0)) {
                double millis = firstScreen(sides.get(side), round);
                if (round >= WARM_UP) {
                    times.get(side).add(millis);
                }
            }
        }
        times.forEach(list -> list.sort(null));
        double ratio = times.get(1).get(ROUNDS / 2) / times.get(0).get(ROUNDS / 2);
        System.out.printf(
                "| %s | %s | %s | %.2f%s |%n",
                name, spread(times.get(0)), spread(times.get(1)), ratio, ratio > 3 ? ", over the limit of 3" : "");
    }

    private static String spread(List<Double> sorted) {
        return "%.0f ms (%.0f to %.0f)".formatted(sorted.get(ROUNDS / 2), sorted.get(0), sorted.get(ROUNDS - 1));
    }

    private static double firstScreen(Side side, int round) {
        Page page = side.tab().page();
        side.tab().open(side.pathInRound().apply(round));
        double millis = ((Number) page.evaluate("firstScreen")).doubleValue();
        // Away from the page, so that its later requests do not run into the next measurement.
        page.navigate("about:blank", new Page.NavigateOptions().setWaitUntil(WaitUntilState.NETWORKIDLE));
        return millis;
    }

    private static Tab timed(Chromium chromium, Installation user) {
        Tab tab = new Tab(chromium, user);
        tab.page().addInitScript(STOPWATCH);
        tab.page().navigate("about:blank");
        return tab;
    }

    private static String logOf(int bytes) {
        return "yes 'a line of the kind that a build prints, with a path/to/some/File.java:123' | head -c " + bytes;
    }

    private static List<String> diffs(Tab tab, Installation user, int files) {
        return IntStream.range(0, WARM_UP + ROUNDS)
                .mapToObj(round -> run(
                                tab,
                                user,
                                "for i in $(seq %d); do printf \"line %%s of $i.%d\\n\" {1..20} >f$i.txt; done"
                                        .formatted(files, round))
                        + "/diff")
                .toList();
    }

    private static String run(Tab tab, Installation user, String script) {
        String id = tab.add("A task with a title of the usual length", script);
        user.awaitEnd(id);
        return "/tasks/" + id;
    }

    /** Ten real tasks, copied up to {@code count}. All are recent, which is the worst case for the timeline. */
    private static void fillHistory(Chromium chromium, Installation user, int count) throws SQLException {
        try (Tab tab = new Tab(chromium, user)) {
            for (int task = 0; task < 10; task++) {
                run(tab, user, task < 5 ? "echo x >x" : task < 8 ? "true" : "exit 1");
            }
        }
        user.coppice("stop").ok();
        String copies =
                "WITH RECURSIVE copies(shift) AS (SELECT 10 WHERE 10 < %d UNION ALL SELECT shift + 10 FROM copies WHERE shift + 10 < %d) "
                        .formatted(count, count);
        try (Connection database =
                        DriverManager.getConnection("jdbc:sqlite:" + user.data().resolve("store/coppice.db"));
                Statement sql = database.createStatement()) {
            for (String table : List.of("tasks", "attempts", "turns", "turn_results")) {
                sql.execute("CREATE TEMP TABLE more_%1$s AS %2$s SELECT shift, %1$s.* FROM copies, %1$s"
                        .formatted(table, copies));
                sql.execute("UPDATE more_%1$s SET %2$s = %2$s + shift"
                        .formatted(table, table.equals("tasks") ? "id" : "task_id"));
                if (table.equals("attempts")) {
                    sql.execute(
                            "UPDATE more_attempts SET started_at = started_at - shift * 5000, ended_at = ended_at - shift * 5000");
                }
                sql.execute("ALTER TABLE more_" + table + " DROP COLUMN shift");
                sql.execute("INSERT INTO " + table + " SELECT * FROM more_" + table);
            }
        }
        assertThat(user.task(Integer.toString(count)).path("ended").asBoolean()).isTrue();
    }
}
