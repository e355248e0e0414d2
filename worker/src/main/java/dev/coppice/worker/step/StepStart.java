package dev.coppice.worker.step;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.agent.AgentReport;
import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.limits.Cgroup;
import dev.coppice.worker.limits.DiskUse;
import dev.coppice.worker.limits.LimitMonitor;
import dev.coppice.worker.limits.PollInterval;
import dev.coppice.worker.machine.BubblewrapErrors;
import dev.coppice.worker.machine.Machine;
import dev.coppice.worker.output.LogFile;
import dev.coppice.worker.output.Redactor;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.process.SandboxLaunch;
import dev.coppice.worker.process.SupervisedProcess;
import dev.coppice.worker.secrets.FileSecrets;
import dev.coppice.worker.spec.AmountFormat;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.threads.IoSupplier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * When a step began, and where its part of each log does.
 *
 * @param nanos the kernel's monotonic clock, which all processes share and which stops during sleep
 */
record StepStart(long logOffset, long rawOffset, Instant at, long nanos) {
    /** Wall time would count a sleep of the machine, and monotonic time the wait for a server after the step ended. */
    Duration elapsed(Instant end) {
        return Stream.of(Duration.between(at, end), Duration.ofNanos(System.nanoTime() - nanos))
                .filter(time -> !time.isNegative())
                .min(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }
}
