package dev.coppice.e2e.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Prints each row as soon as it is known. */
final class Table {
    private final List<String> notes = new ArrayList<>();
    private boolean begun;

    /** One side of a comparison. */
    record Side(String name, Samples samples) {}

    /** The peer must take at least {@code times} as long as Coppice. */
    void faster(String measure, String unit, Samples ours, Side peer, int times) {
        double ratio = peer.samples().median() / ours.median();
        String target = times == 1 ? "no slower" : times + " times as fast";
        compare(measure, unit, ours, peer, Samples.number(ratio) + " times as fast", verdict(target, ratio >= times));
    }

    /** Coppice may take at most {@code times} as long as the peer. */
    void within(String measure, String unit, Samples ours, Side peer, int times) {
        double ratio = ours.median() / peer.samples().median();
        String target = "at most " + times + " times";
        compare(measure, unit, ours, peer, Samples.number(ratio) + " times as long", verdict(target, ratio <= times));
    }

    void longerBy(String measure, String unit, Samples ours, Side peer, int most) {
        double more = ours.median() - peer.samples().median();
        compare(
                measure,
                unit,
                ours,
                peer,
                Samples.number(more) + " " + unit + " more",
                verdict("at most " + Samples.number(most) + " " + unit + " more", more <= most));
    }

    void atMost(String measure, String unit, Samples ours, int most) {
        row(measure, ours.describe(unit), "", "", verdict("at most " + most + " " + unit, ours.median() <= most), ours);
    }

    void note(String sentence) {
        notes.add(sentence);
    }

    void printNotes() throws IOException {
        if (begun || !notes.isEmpty()) {
            System.out.println();
            notes.forEach(System.out::println);
            System.out.printf(
                    "Measured on %d cores, with Linux %s, Java %s and %s.%n",
                    Runtime.getRuntime().availableProcessors(),
                    System.getProperty("os.version"),
                    System.getProperty("java.version"),
                    new String(
                                    new ProcessBuilder("git", "--version")
                                            .start()
                                            .getInputStream()
                                            .readAllBytes(),
                                    UTF_8)
                            .strip());
        }
    }

    private void compare(String measure, String unit, Samples ours, Side peer, String ratio, String verdict) {
        row(measure, ours.describe(unit), peer.name() + ": " + peer.samples().describe(unit), ratio, verdict, ours);
    }

    private static String verdict(String target, boolean met) {
        return target + (met ? ": met" : ": **missed**");
    }

    private void row(String measure, String ours, String peer, String ratio, String verdict, Samples samples) {
        if (!begun) {
            System.out.println("| Measure | Coppice | Beside | Ratio | Target | Rounds | Load |");
            System.out.println("|---|---|---|---|---|---|---|");
            begun = true;
        }
        System.out.printf(
                Locale.ROOT,
                "| %s | %s | %s | %s | %s | %d | %.1f |%n",
                measure,
                ours,
                peer,
                ratio,
                verdict,
                samples.values().size(),
                ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
    }
}
