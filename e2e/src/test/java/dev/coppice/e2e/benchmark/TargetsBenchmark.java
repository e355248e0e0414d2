package dev.coppice.e2e.benchmark;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Runs the measures that bin/benchmark names. A missed target is a row that says so, not a failure. */
class TargetsBenchmark {
    @Test
    void measure() throws IOException {
        List<String> chosen =
                List.of(System.getProperty("benchmark.measures", "").split(" "));
        Table table = new Table();
        try (Starts starts = new Starts(table, LargeRepository::cloneFor)) {
            Map<String, Runnable> large = new LinkedHashMap<>();
            large.put("warm", starts::warm);
            large.put("add", starts::throughAdd);
            large.put("save", starts::save);
            large.put("burst", starts::burst);
            large.put("cold", starts::cold);
            large.put("cold-burst", starts::coldBurst);
            large.put("overlay", starts::overlay);
            run(large, chosen);
        }
        try (Starts starts = new Starts(table, Dependencies::ordinaryProject)) {
            run(new TreeMap<>(Map.of("deps", starts::withDependencies, "deps-run", starts::throughRun)), chosen);
        }
        try (Starts starts = new Starts(table, user -> Dependencies.addTo(LargeRepository.cloneFor(user)))) {
            run(new TreeMap<>(Map.of("deps-check", starts::cleanCheck)), chosen);
        }
        Throughput throughput = new Throughput(table);
        Map<String, Runnable> small = new LinkedHashMap<>();
        small.put("rate", throughput::rate);
        small.put("scale", throughput::scale);
        small.put("landing", new Landing(table)::measure);
        small.put("memory", new Memory(table)::measure);
        small.put("list", new Listing(table)::measure);
        small.put("remote", new Workers(table)::start);
        small.put("fleet", new Workers(table)::load);
        run(small, chosen);
        table.printNotes();
    }

    private static void run(Map<String, Runnable> measures, List<String> chosen) {
        measures.keySet().retainAll(chosen);
        measures.values().forEach(Runnable::run);
    }
}
