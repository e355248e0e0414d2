package dev.coppice.orchestrator.fleet.coordinator;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.git.snapshot.Snapshot;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.CommitSummary;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.Verdict;
import java.util.Arrays;
import java.util.List;

/** Makes a worker's report as plain and as short as one made here. */
final class ReportSanitizer {
    private static final int LONGEST_LINE = 600;
    private static final int LONGEST_TEXT = 200_000;
    private static final int MOST_LINES = 1000;
    private static final int LEADS_CONTROLS = 0xc2;

    private ReportSanitizer() {}

    static TurnResult cleaned(TurnResult told) {
        try {
            Verdict verdict = told.verdict();
            return new TurnResult(
                    new Verdict(
                            requireNonNull(verdict.ending()),
                            verdict.reason() == null ? null : line(verdict.reason()),
                            verdict.resumeAt()),
                    requireNonNull(told.phase()),
                    told.agentTime().abs(),
                    told.stepTime() == null ? null : told.stepTime().abs(),
                    cleaned(told.findings()));
        } catch (NullPointerException incomplete) {
            throw Refusal.badInput("the result lacks a part; run the same version of Coppice on both machines");
        }
    }

    private static Findings cleaned(Findings told) {
        SavedWork work = told.work();
        CheckResult check = told.check();
        return new Findings(
                work == null
                        ? null
                        : new SavedWork(
                                "",
                                requireNonNull(work.commit()),
                                0,
                                0,
                                0,
                                lines(work.leakedSecrets()),
                                lines(work.conflicts()),
                                work.commits().stream()
                                        .filter(commit -> Snapshot.isObjectId(commit.id()))
                                        .limit(SavedWork.MOST_COMMITS)
                                        .map(commit -> new CommitSummary(commit.id(), line(commit.subject())))
                                        .toList()),
                new ModelUsage(
                        told.spent().tokens(),
                        ModelUsage.plausibleCost(told.spent().costUsd()),
                        told.spent().estimated()),
                told.session() == null ? null : line(told.session()),
                told.finalMessage() == null ? null : text(told.finalMessage()),
                told.errorLines() == null ? null : text(told.errorLines()),
                check == null ? null : new CheckResult(check.passed(), check.exitCode(), text(check.output())),
                lines(told.reachedHosts()),
                lines(told.blockedHosts()),
                lines(told.refusedRoutes()),
                lines(told.homeChanges()),
                List.of(),
                lines(told.warnings()));
    }

    /** For a piece of a log in UTF-8, whose offsets must hold. Half of what may be a control is left for the next piece. */
    static byte[] withoutControls(byte[] piece) {
        byte[] plain = piece.clone();
        for (int index = 0; index < piece.length; index++) {
            int unit = piece[index] & 0xff;
            if (unit == 0x7f || (unit < ' ' && unit != '\n' && unit != '\t')) {
                plain[index] = '?';
            } else if (unit == LEADS_CONTROLS && index + 1 == piece.length) {
                return Arrays.copyOf(plain, index);
            } else if (unit == LEADS_CONTROLS && (piece[index + 1] & 0xe0) == 0x80) {
                Arrays.fill(plain, index, index + 2, (byte) '?');
            }
        }
        return plain;
    }

    private static List<String> lines(List<String> texts) {
        return texts.stream().limit(MOST_LINES).map(ReportSanitizer::line).toList();
    }

    private static String line(String text) {
        return TerminalText.line(text, LONGEST_LINE);
    }

    private static String text(String text) {
        return TerminalText.shorten(TerminalText.plain(text), LONGEST_TEXT);
    }
}
