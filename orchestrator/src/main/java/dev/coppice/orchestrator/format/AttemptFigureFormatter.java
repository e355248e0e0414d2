package dev.coppice.orchestrator.format;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.EvidenceJson;
import java.util.Locale;
import java.util.stream.Collectors;

/** How an attempt's figures read in plain text: in the terminal and in notifications. */
public final class AttemptFigureFormatter {
    private AttemptFigureFormatter() {}

    public static String diff(AttemptJson.Diff diff) {
        return diff.files() + (diff.files() == 1 ? " file +" : " files +") + diff.added() + " -" + diff.deleted();
    }

    /** A fraction of a cent does not read as zero. */
    public static String cost(double usd) {
        return usd > 0 && usd < 0.01 ? "under $0.01" : String.format(Locale.ROOT, "$%.2f", usd);
    }

    public static String cost(double usd, boolean estimated) {
        return cost(usd) + (estimated ? " (estimate)" : "");
    }

    public static String share(int part, int whole) {
        return whole == 0 ? "–" : part + " of " + whole;
    }

    /** An attempt's runs of the check, on one line. */
    public static String evidence(EvidenceJson evidence) {
        return evidence.runs().stream().map(EvidenceJson.Run::describe).collect(Collectors.joining("; "));
    }
}
