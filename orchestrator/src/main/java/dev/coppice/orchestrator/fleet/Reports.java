package dev.coppice.orchestrator.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.task.Job;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.wire.Messages;
import dev.coppice.worker.files.Trees;
import dev.coppice.worker.output.LogFile;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.run.Worker;
import dev.coppice.worker.spec.AttemptResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.spec.Work;
import dev.coppice.worker.workspace.Importer;
import dev.coppice.worker.workspace.Snapshot;
import dev.coppice.worker.workspace.SourceRepository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes in what workers send: progress, logs and results. None of it is taken on trust. Every call blocks. */
final class Reports {
    private static final Logger LOG = LoggerFactory.getLogger(Reports.class);
    private static final long LONGEST_LOG = 1L << 30;
    private static final int MOST_ASIDE = 20;

    private final Fleet.Parts parts;
    private final Jobs jobs;
    private final Checks checks;
    private final Inbox inbox;
    private final Set<String> arriving = ConcurrentHashMap.newKeySet();

    Reports(Fleet.Parts parts, Jobs jobs, Checks checks, Inbox inbox) {
        this.inbox = inbox;
        this.parts = parts;
        this.jobs = jobs;
        this.checks = checks;
    }

    Messages.Received progress(Job job, Messages.Progress progress) throws IOException {
        if (job.isCheck()) {
            return new Messages.Received(0, 0);
        }
        if (progress.phase() != null) {
            parts.book()
                    .progressed(
                            job,
                            progress.phase(),
                            progress.timeLeft() == null ? null : Instant.now().plus(progress.timeLeft()));
        }
        if (progress.costUsd() != null && progress.costUsd() > 0 && job.standing() == Job.Standing.OPEN) {
            parts.book().spending(job, progress.costUsd());
        }
        return new Messages.Received(append(job, false, progress.log()), append(job, true, progress.raw()));
    }

    /** Bytes that have arrived before, or that would leave a gap, are passed over. */
    private long append(Job job, boolean raw, Messages.Chunk chunk) throws IOException {
        Path file = parts.worker().logFile(job.attempt().toString(), raw);
        long start = raw ? job.rawStart() : job.logStart();
        long have = Math.max(0, LogFile.length(file) - start);
        byte[] bytes = new byte[chunk.bytes().remaining()];
        chunk.bytes().get(bytes);
        if (have >= LONGEST_LOG) {
            return chunk.offset() + bytes.length;
        } else if (chunk.offset() != have || bytes.length == 0) {
            return have;
        }
        byte[] taken = raw ? bytes : Hearsay.withoutControls(bytes);
        Trees.createPrivate(requireNonNull(file.getParent()));
        try (LogFile log = new LogFile(file, start + have)) {
            log.write(taken);
        }
        return have + taken.length;
    }

    void deliver(Job job, Messages.Delivery delivery) throws IOException {
        if (!arriving.add(job.id())) {
            throw Refusal.unavailable("the result is being taken in; ask again");
        }
        try {
            AttemptResult told = Hearsay.cleaned(delivery.result());
            if (job.isCheck()) {
                checks.close(job.id(), Optional.of(told));
            } else if (parts.book().isAwaited(job)) {
                takeIn(job, told, requireNonNullElse(delivery.aside(), List.of()));
            }
        } finally {
            arriving.remove(job.id());
        }
    }

    private void takeIn(Job job, AttemptResult told, List<String> aside) throws IOException {
        Path arrived = inbox.take(job);
        try {
            if ((told.findings().work() != null || !aside.isEmpty()) && !Files.exists(arrived.resolve("pack"))) {
                throw Refusal.unavailable("the result's pack is not here; send it again");
            } else if (parts.book().isCurrent(job)) {
                parts.book().finish(job, land(job, told, aside, arrived));
            } else {
                parts.book().overtaken(job, setAside(job, told.findings().work(), aside, arrived));
            }
        } finally {
            Trees.delete(arrived);
        }
        inbox.sweep();
    }

    /** Keeps the work of a turn that a reply has overtaken, and moves no branch. Returns what to tell the user. */
    private Optional<String> setAside(Job job, @Nullable Work work, List<String> aside, Path arrived) {
        RepositorySpec was = jobs.commission(job).assignment().repository();
        List<String> tips = Stream.concat(
                        Stream.ofNullable(work).map(Work::commit),
                        aside.stream().limit(MOST_ASIDE))
                .filter(tip -> Snapshot.isObjectId(tip) && !tip.equals(was.start()))
                .toList();
        if (tips.isEmpty()) {
            return Optional.empty();
        }
        RepositorySpec unmoved = new RepositorySpec(
                was.root(),
                was.start(),
                was.baseBranch(),
                was.start(),
                was.branch(),
                false,
                was.message(),
                was.author(),
                List.of(),
                List.of());
        String late = "the lost turn " + job.turn() + " came back after your reply; its work ";
        try {
            bring(job, importer(unmoved), was.start(), tips, arrived);
            return Optional.of(
                    late + "is kept as " + tips.stream().map(Importer::asideRef).collect(Collectors.joining(", ")));
        } catch (IOException e) {
            return Optional.of(TerminalText.line(late + "stays on the worker: " + Worker.explain(e), 600));
        }
    }

    private Importer importer(RepositorySpec spec) throws IOException {
        return new Importer(SourceRepository.open(spec.root(), parts.keyring().environment()), spec);
    }

    private Optional<Work> bring(Job job, Importer importer, String commit, List<String> aside, Path arrived)
            throws IOException {
        Optional<Work> work = importer.land(
                Snapshot.of(commit, arrived.resolve("pack"), aside),
                arrived.resolve("lfs"),
                Files.createTempDirectory(arrived, "quarantine"),
                Map.of());
        parts.refs().setAside(job.attempt(), aside);
        return work;
    }

    /** The same checks as for a local sandbox's pack. The branch and its size are this machine's own findings. */
    private AttemptResult land(Job job, AttemptResult told, List<String> aside, Path arrived) {
        RepositorySpec spec = jobs.commission(job).assignment().repository();
        Findings findings = told.findings();
        Work claimed = findings.work();
        if (claimed == null && aside.isEmpty()) {
            return told.verdict().ending() == Ending.DONE ? refused(job, told, "it came with no commit") : told;
        }
        String commit = claimed == null ? spec.start() : claimed.commit();
        if (aside.size() > MOST_ASIDE
                || !Stream.concat(Stream.of(commit), aside.stream()).allMatch(Snapshot::isObjectId)) {
            return refused(job, told, "it names no commit");
        }
        try {
            Importer importer = importer(spec);
            Optional<Work> work = bring(job, importer, commit, aside, arrived);
            if (work.isEmpty() && told.verdict().ending() == Ending.DONE) {
                return refused(job, told, "it changes nothing");
            }
            Work landed = work.map(own -> new Work(
                            own.branch(),
                            own.commit(),
                            own.files(),
                            own.added(),
                            own.deleted(),
                            claimed == null ? List.of() : claimed.leakedSecrets(),
                            claimed == null ? List.of() : claimed.conflicts()))
                    .orElse(null);
            Task task = parts.tasks().task(job.attempt().toString());
            return parts.ownChanges()
                    .examine(
                            task,
                            task.attempt(job.attempt()),
                            spec,
                            told.with(findings.with(landed, findings.check()).withWarnings(importer.warnings())));
        } catch (IOException e) {
            LOG.warn("cannot take the result of {}", job.attempt(), e);
            return refused(job, told, Worker.explain(e));
        }
    }

    private static AttemptResult refused(Job job, AttemptResult told, String why) {
        String reason = "the result could not be put on a branch, and stays on the worker "
                + requireNonNull(job.holder()).name() + ": " + why;
        return new AttemptResult(
                Verdict.of(Ending.FAILED, TerminalText.line(reason, 600)),
                Phase.SNAPSHOT,
                told.agentTime(),
                told.findings().with(null, null));
    }
}
