package dev.coppice.worker.step;

import dev.coppice.worker.agent.AgentReport;
import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.limits.Cgroup;
import dev.coppice.worker.limits.DiskUse;
import dev.coppice.worker.limits.LimitMonitor;
import dev.coppice.worker.limits.PollThrottle;
import dev.coppice.worker.machine.BubblewrapErrorExplainer;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.process.SupervisedProcess;
import dev.coppice.worker.spec.AmountFormat;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.spec.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows a step that has started: logs its output, holds it to its limits, and stops it when asked. {@code own} is its folder. */
record StepWatcher(
        Step step,
        Path own,
        StepStart start,
        SupervisedProcess process,
        StepOutputCopier output,
        TurnSpec spec,
        AttemptFolder folder,
        SandboxHostPrograms machine,
        TurnObserver observer) {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration WATCHDOG_INTERVAL = Duration.ofMillis(200);

    private static final Duration NOTICEABLE_SLEEP = Duration.ofSeconds(5);

    private record Stop(Verdict verdict, LimitMonitor.Breach.@Nullable Kind breach) {}

    StepResult awaitResult() throws IOException, InterruptedException {
        LimitMonitor monitor = new LimitMonitor(
                spec.sandbox().limits(), folder.box(), folder.filesInIndex(), () -> DiskUse.bytes(folder.box()));
        Optional<Cgroup> cgroup = Cgroup.of(own);
        Path stopFile = own.resolve("stop.json");
        Optional<Stop> stop = Journal.read(stopFile, Stop.class);
        long lastOutputAt = System.nanoTime();
        long measuredAt = 0;
        Instant announced = Instant.EPOCH;
        while (true) {
            announced = announceDeadline(announced);
            boolean moved = output.pump();
            Optional<SupervisedProcess.Exit> exit =
                    process.poll(moved ? Duration.ZERO : PollThrottle.SHARED.stretch(POLL));
            long now = System.nanoTime();
            lastOutputAt = moved ? now : lastOutputAt;
            Optional<LimitMonitor.Breach> breach = Optional.empty();
            if (step.isUserCommand() && output.bytes() > spec.sandbox().limits().logBytes()) {
                breach = Optional.of(LimitMonitor.Breach.of(
                        LimitMonitor.Breach.Kind.LOG, spec.sandbox().limits()));
            } else if (step.isUserCommand() && exit.isPresent()) {
                breach = monitor.checkDisk();
            } else if (step.isUserCommand()
                    && now - measuredAt
                            > PollThrottle.SHARED.stretch(WATCHDOG_INTERVAL).toNanos()
                    && process.init().isPresent()) {
                measuredAt = now;
                breach = monitor.check(process.init().orElseThrow());
            }
            breach = cgroup.flatMap(group -> group.breach(spec.sandbox().limits()))
                    .map(Optional::of)
                    .orElse(breach);
            if (stop.isEmpty()) {
                stop = breach.map(passed ->
                        new Stop(Verdict.of(Ending.FAILED, step.subject() + " " + passed.reason()), passed.kind()));
                if (stop.isEmpty() && exit.isEmpty() && !process.expired()) {
                    stop = step.stop()
                            .check(Duration.ofNanos(now - lastOutputAt))
                            .map(verdict -> new Stop(verdict, null));
                }
                if (stop.isPresent()) {
                    Journal.write(stopFile, stop.get());
                }
            }
            if (exit.isPresent()) {
                return resultOf(exit.get(), stop.orElse(null));
            }
            if (stop.isPresent()) {
                process.stop();
            }
            if (breach.isPresent()) {
                process.kill();
            }
        }
    }

    /** Tells the observer when the step's budget ends, and again whenever a sleep has moved that. */
    private Instant announceDeadline(Instant last) {
        Instant now = observer.clock().instant();
        Instant began = now.minus(start.elapsed(now));
        if (Duration.between(last, began).abs().compareTo(NOTICEABLE_SLEEP) < 0) {
            return last;
        }
        observer.phaseStarted(step.phase(), step.limit() == null ? null : began.plus(step.limit()));
        return began;
    }

    private StepResult resultOf(SupervisedProcess.Exit exit, @Nullable Stop stop) throws IOException {
        AgentReport report = output.finish();
        Verdict stopped = stop == null ? null : stop.verdict();
        int code = -1;
        Instant end = Instant.now();
        if (exit instanceof SupervisedProcess.Exit.Ended ended) {
            code = ended.code();
            end = ended.at();
            if (stopped == null && ended.expired()) {
                String budget = step.limit() == null
                        ? ""
                        : " (budget " + AmountFormat.duration(spec.budget().phase()) + ")";
                stopped = Verdict.of(Ending.TIMED_OUT, step.subject() + " ran out of time" + budget);
            }
        } else if (stopped == null) {
            stopped = exit instanceof SupervisedProcess.Exit.NotStarted
                    ? Verdict.of(
                            Ending.FAILED,
                            BubblewrapErrorExplainer.of(output.tail(), machine.bubblewrap())
                                    .line())
                    : Verdict.of(
                            Ending.INTERRUPTED, "the sandbox died while " + step.subject() + " ran, as in a reboot");
        }
        boolean overDisk = stop != null && stop.breach() == LimitMonitor.Breach.Kind.DISK;
        return new StepResult(code, stopped, overDisk, start.elapsed(end), output.tail(), report);
    }
}
