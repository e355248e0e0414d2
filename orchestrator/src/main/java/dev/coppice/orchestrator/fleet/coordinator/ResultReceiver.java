package dev.coppice.orchestrator.fleet.coordinator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.execution.MergedWorkExaminer;
import dev.coppice.orchestrator.fleet.protocol.FleetMessages;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.task.WorkerJob;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.snapshot.Snapshot;
import dev.coppice.worker.git.snapshot.SnapshotImporter;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.phase.ExceptionExplainer;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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

/** Checks a worker's result, and imports its commits. None of it is taken on trust. Every call blocks. */
public final class ResultReceiver {
    private static final Logger LOG = LoggerFactory.getLogger(ResultReceiver.class);
    private static final int MOST_ASIDE = 20;

    private final RemoteTurnRecorder recorder;
    private final UserEnvironment user;
    private final TaskRefs refs;
    private final MergedWorkExaminer mergedWork;
    private final JobClaims jobs;
    private final RemoteCommandDispatcher commands;
    private final UploadFolder uploads;
    private final Set<String> arriving = ConcurrentHashMap.newKeySet();

    public ResultReceiver(
            RemoteTurnRecorder recorder,
            UserEnvironment user,
            TaskRefs refs,
            MergedWorkExaminer mergedWork,
            JobClaims jobs,
            RemoteCommandDispatcher commands,
            UploadFolder uploads) {
        this.uploads = uploads;
        this.recorder = recorder;
        this.user = user;
        this.refs = refs;
        this.mergedWork = mergedWork;
        this.jobs = jobs;
        this.commands = commands;
    }

    void deliver(WorkerJob job, FleetMessages.Delivery delivery) throws IOException {
        if (!arriving.add(job.id())) {
            throw Refusal.unavailable("the result is being taken in; ask again");
        }
        try {
            TurnResult told = ReportSanitizer.cleaned(delivery.result());
            if (job.isCheck()) {
                commands.close(job.id(), Optional.of(told));
            } else if (recorder.isAwaited(job)) {
                takeIn(job, told, requireNonNullElse(delivery.aside(), List.of()));
            }
        } finally {
            arriving.remove(job.id());
        }
    }

    private void takeIn(WorkerJob job, TurnResult told, List<String> aside) throws IOException {
        Path arrived = uploads.take(job);
        try {
            if ((told.findings().work() != null || !aside.isEmpty()) && !Files.exists(arrived.resolve("pack"))) {
                throw Refusal.unavailable("the result's pack is not here; send it again");
            } else if (recorder.isCurrent(job)) {
                recorder.finish(job, imported(job, told, aside, arrived));
            } else {
                recorder.overtaken(job, setAside(job, told.findings().work(), aside, arrived));
            }
        } finally {
            FileTrees.delete(arrived);
        }
        uploads.sweep();
    }

    /** Keeps the work of a turn that a reply has overtaken, and moves no branch. Returns what to tell the user. */
    private Optional<String> setAside(WorkerJob job, @Nullable SavedWork work, List<String> aside, Path arrived) {
        RepositorySpec was = jobs.description(job).assignment().repository();
        List<String> tips = Stream.concat(
                        Stream.ofNullable(work).map(SavedWork::commit),
                        aside.stream().limit(MOST_ASIDE))
                .filter(tip -> Snapshot.isObjectId(tip) && !tip.equals(was.start()))
                .toList();
        if (tips.isEmpty()) {
            return Optional.empty();
        }
        String late = "the lost turn " + job.turn() + " came back after your reply; its work ";
        try {
            bring(job, importer(was.withoutBranch()), was.start(), tips, arrived);
            return Optional.of(late + "is kept as "
                    + tips.stream().map(SnapshotImporter::asideRef).collect(Collectors.joining(", ")));
        } catch (IOException e) {
            return Optional.of(TerminalText.line(late + "stays on the worker: " + ExceptionExplainer.explain(e), 600));
        }
    }

    private SnapshotImporter importer(RepositorySpec spec) throws IOException {
        return new SnapshotImporter(SourceRepository.open(spec.root(), user.variables()), spec);
    }

    private Optional<SavedWork> bring(
            WorkerJob job, SnapshotImporter importer, String commit, List<String> aside, Path arrived)
            throws IOException {
        Optional<SavedWork> work = importer.importSnapshot(
                Snapshot.of(commit, arrived.resolve("pack"), aside),
                arrived.resolve("lfs"),
                Files.createTempDirectory(arrived, "quarantine"),
                Map.of());
        refs.setAside(job.attempt(), aside);
        return work;
    }

    /** The same checks as for a local sandbox's pack. The branch and its size are this machine's own findings. */
    private TurnResult imported(WorkerJob job, TurnResult told, List<String> aside, Path arrived) {
        RepositorySpec spec = jobs.description(job).assignment().repository();
        Findings findings = told.findings();
        SavedWork claimed = findings.work();
        if (claimed == null && aside.isEmpty()) {
            return told.verdict().ending() == Ending.DONE ? refused(job, told, "it came with no commit") : told;
        }
        String commit = claimed == null ? spec.start() : claimed.commit();
        if (aside.size() > MOST_ASIDE
                || !Stream.concat(Stream.of(commit), aside.stream()).allMatch(Snapshot::isObjectId)) {
            return refused(job, told, "it names no commit");
        }
        try {
            SnapshotImporter importer = importer(spec);
            Optional<SavedWork> work = bring(job, importer, commit, aside, arrived);
            if (work.isEmpty() && told.verdict().ending() == Ending.DONE) {
                return refused(job, told, "it changes nothing");
            }
            SavedWork saved = work.map(own -> new SavedWork(
                            own.branch(),
                            own.commit(),
                            own.files(),
                            own.added(),
                            own.deleted(),
                            claimed == null ? List.of() : claimed.leakedSecrets(),
                            claimed == null ? List.of() : claimed.conflicts(),
                            claimed == null ? List.of() : claimed.commits()))
                    .orElse(null);

            return mergedWork.examine(
                    job.attempt(),
                    spec,
                    told.with(findings.with(saved, findings.check()).withWarnings(importer.warnings())));
        } catch (IOException e) {
            LOG.warn("cannot take the result of {}", job.attempt(), e);
            return refused(job, told, ExceptionExplainer.explain(e));
        }
    }

    private static TurnResult refused(WorkerJob job, TurnResult told, String why) {
        String reason = "the result could not be put on a branch, and stays on the worker "
                + requireNonNull(job.holder()).name() + ": " + why;
        return new TurnResult(
                Verdict.of(Ending.FAILED, TerminalText.line(reason, 600)),
                Phase.SNAPSHOT,
                told.agentTime(),
                told.stepTime(),
                told.findings().with(null, null));
    }
}
