package dev.coppice.worker.phase;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.worker.agent.AgentReport;
import dev.coppice.worker.egress.ModelFaultTracker;
import dev.coppice.worker.egress.RecordedTraffic;
import dev.coppice.worker.spec.AgentSpec;
import dev.coppice.worker.spec.AmountFormat;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.step.StepResult;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Pattern;

/** Judges an agent's run from its exit, its own stream and what the gateway saw. */
public final class AgentRunJudge {
    private static final Duration WORTH_A_TURN = Duration.ofSeconds(10);

    private AgentRunJudge() {}

    /** Empty if it finished its work. */
    public static Optional<Verdict> of(StepResult run, RecordedTraffic traffic, AgentSpec agent, Instant end) {
        AgentReport report = run.report();
        // Its time may run out while it is leaving.
        if (run.stopped() != null && (traffic.stop() == null || run.stopped().ending() != Ending.TIMED_OUT)) {
            return Optional.of(run.stopped());
        }
        if (traffic.stop() != null) {
            return Optional.of(traffic.stop());
        }
        // Some agents exit 0 at a limit. Only their last line counts then, since their work may mention limits too.
        boolean clean = run.exitCode() == 0 && report.error() == null;
        boolean namesLimit = agent.limitPattern() != null
                && Pattern.compile(agent.limitPattern())
                        .matcher(clean ? run.lastLine() : run.output())
                        .find();
        Optional<Verdict> main = Optional.ofNullable(traffic.knownFaults().main());
        if (clean && !namesLimit) {
            // An agent may take an answer that broke off for a whole one.
            return main.filter(fault -> fault.ending() == Ending.OUTAGE && agent.format() != StreamFormat.TEXT);
        }
        Optional<Verdict> fault = traffic.knownFaults().causeOfFailure(end, report.error() != null);
        if (fault.isPresent()) {
            return fault;
        }
        if (report.limited() || namesLimit) {
            return Optional.of(new Verdict(
                    Ending.LIMITED,
                    "usage limit: " + requireNonNullElse(report.error(), run.lastLine()),
                    report.limitResetsAt()));
        }
        return Optional.of(Verdict.of(
                Ending.FAILED,
                report.error() == null ? run.exited("the agent") : "the agent failed: " + report.error()));
    }

    /** A run that reached its time limit goes on if outages took some of that time. */
    static Verdict forLostTime(
            Verdict verdict, StepResult run, ModelFaultTracker.Faults faults, Duration lost, Duration budget) {
        if (verdict.ending() != Ending.TIMED_OUT || run.used().compareTo(budget) < 0) {
            return verdict;
        }
        if (faults.main() != null && faults.main().ending() == Ending.OUTAGE) {
            return faults.main();
        }
        return lost.compareTo(WORTH_A_TURN) < 0
                ? verdict
                : Verdict.ownOutage("outage: the agent could get no answer for "
                        + AmountFormat.duration(Duration.ofSeconds(lost.toSeconds())) + " of its time");
    }
}
