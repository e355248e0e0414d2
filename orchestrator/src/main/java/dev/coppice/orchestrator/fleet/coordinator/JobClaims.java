package dev.coppice.orchestrator.fleet.coordinator;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.execution.Assignment;
import dev.coppice.orchestrator.execution.StartCommitResolver;
import dev.coppice.orchestrator.fleet.protocol.FleetMessages;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.WorkerJob;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.mirror.MirrorExporter;
import dev.coppice.worker.git.snapshot.Snapshot;
import dev.coppice.worker.journal.TextListHash;
import dev.coppice.worker.output.StepLogWriter;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.phase.ExceptionExplainer;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.turn.AttemptStorage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives jobs to the workers that Temporal has brought them to, each to one only. Every call blocks. */
public final class JobClaims {
    private static final Logger LOG = LoggerFactory.getLogger(JobClaims.class);
    private static final Pattern TURN_ID = Pattern.compile("(\\d{1,15})\\.(\\d{1,6})-(\\d{1,6})-\\w+");

    private final FleetStore store;
    private final RemoteTurnRecorder recorder;
    private final RemoteScheduler scheduler;
    private final TaskQueries tasks;
    private final ConfigLoader settings;
    private final UserEnvironment user;
    private final TaskRefs refs;
    private final AttemptStorage storage;

    private final WorkerRegistry registry;
    private final String secret;

    public JobClaims(
            FleetStore store,
            RemoteTurnRecorder recorder,
            RemoteScheduler scheduler,
            TaskQueries tasks,
            ConfigLoader settings,
            UserEnvironment user,
            TaskRefs refs,
            AttemptStorage storage,
            WorkerRegistry registry) {
        this.store = store;
        this.recorder = recorder;
        this.scheduler = scheduler;
        this.tasks = tasks;
        this.settings = settings;
        this.user = user;
        this.refs = refs;
        this.storage = storage;

        this.registry = registry;
        this.secret = store.constant("fleet-secret");
    }

    /** A turn that is on offer. */
    record Offer(Task task, Attempt attempt, String pool) {}

    /** The same after a restart, and not to be guessed: a worker learns it from Temporal alone. */
    String idOf(Attempt attempt) {
        String turn = attempt.id() + "-" + attempt.turn().number();
        return turn + "-" + TextListHash.of(List.of(secret, turn));
    }

    Optional<WorkerJob.Holder> lastHolder(AttemptId attempt) {
        return tasks.task(attempt.toString()).holder(attempt);
    }

    Optional<WorkerJob> find(String id) {
        return store.read(tables -> tables.find(id));
    }

    Optional<Offer> offer(String id) {
        Matcher form = TURN_ID.matcher(id);
        if (!form.matches() || !id.endsWith(TextListHash.of(List.of(secret, id.substring(0, id.lastIndexOf('-')))))) {
            return Optional.empty();
        }
        Task task = tasks.task(form.group(1));
        Attempt attempt = task.attempt(new AttemptId(task.id(), Integer.parseInt(form.group(2))));
        String pool = task.options().request().on();
        return pool != null && attempt.is(StateName.QUEUED) && idOf(attempt).equals(id)
                ? Optional.of(new Offer(task, attempt, pool))
                : Optional.empty();
    }

    /** The holder may ask again, as when the first answer was lost. */
    FleetMessages.Claim claim(String id, WorkerJob.Holder holder) {
        Optional<WorkerJob> known = find(id);
        if (known.isEmpty()) {
            offer(id).filter(offer -> serves(holder, offer.pool())).ifPresent(offer -> start(id, offer, holder));
        } else if (known.get().holder() == null && serves(holder, known.get().pool())) {
            store.write(tables -> tables.hand(id, holder));
        }
        return new FleetMessages.Claim(
                find(id).filter(job -> holder.equals(job.holder()) && job.standing() == WorkerJob.Standing.OPEN)
                        .map(this::description)
                        .orElse(null));
    }

    private boolean serves(WorkerJob.Holder holder, String pool) {
        return registry.find(holder.name())
                .filter(member -> member.labels().contains(pool))
                .isPresent();
    }

    private void start(String id, Offer offer, WorkerJob.Holder holder) {
        Attempt attempt = offer.attempt();
        Config config = settings.current();
        WorkerJob job = new WorkerJob(
                id,
                attempt.id(),
                attempt.turn().number(),
                offer.pool(),
                holder,
                WorkerJob.Standing.OPEN,
                logLength(attempt, false),
                logLength(attempt, true));
        String description;
        try {
            Assignment assignment =
                    new StartCommitResolver(refs, user).pin(Assignment.of(offer.task(), attempt, config));
            description = Json.write(description(assignment));
        } catch (IOException | Refusal e) {
            LOG.warn("cannot hand out attempt {}", attempt.id(), e);
            if (scheduler.claim(job, "{}", config)) {
                recorder.finish(
                        job, TurnResult.of(Ending.FAILED, TerminalText.line(ExceptionExplainer.explain(e), 600)));
            }
            return;
        }
        scheduler.claim(job, description, config);
    }

    private long logLength(Attempt attempt, boolean raw) {
        return StepLogWriter.length(storage.logFile(attempt.id().toString(), raw));
    }

    FleetMessages.JobDescription description(Assignment assignment) throws IOException {
        return new FleetMessages.JobDescription(
                assignment,
                exporter(assignment.repository()).describe(settings.folders().home()),
                store.read(tables -> tables.lastTurn(assignment.attempt().id()))
                        .map(WorkerJob::id)
                        .orElse(null));
    }

    FleetMessages.JobDescription description(WorkerJob job) {
        return Json.read(
                store.read(tables -> tables.description(job.id())).orElseThrow(JobClaims::gone),
                FleetMessages.JobDescription.class);
    }

    MirrorExporter exporter(RepositorySpec repository) throws IOException {
        return new MirrorExporter(SourceRepository.open(repository.root(), user.variables()), repository);
    }

    /** Whether refs of the repository reach every commit of a delivery. */
    boolean isStored(RepositorySpec repository, FleetMessages.Delivery delivery) {
        List<String> tips = new ArrayList<>(requireNonNullElse(delivery.aside(), List.of()));
        Optional.ofNullable(delivery.result().findings().work()).ifPresent(work -> tips.add(work.commit()));
        if (tips.isEmpty() || !tips.stream().allMatch(Snapshot::isObjectId)) {
            return tips.isEmpty();
        }
        try {
            return HostGit.in(repository.root(), user.variables())
                    .offline()
                    .feed(
                            tips,
                            "rev-list",
                            "-1",
                            "--stdin",
                            "--not",
                            "--glob=refs/heads/" + repository.branch() + "*",
                            "--glob=refs/coppice/aside",
                            "--glob=refs/coppice/experiments")
                    .isEmpty();
        } catch (IOException absent) {
            return false;
        }
    }

    /** Refuses a job that is another's, over, or overtaken by a newer turn, all in the same words. */
    WorkerJob heldBy(WorkerJob.Holder holder, String id) {
        return find(id).filter(job -> holder.equals(job.holder()) && recorder.isCurrent(job))
                .orElseThrow(JobClaims::gone);
    }

    /** As {@link #heldBy}, but an overtaken job may still hand in its work. */
    WorkerJob awaitedFrom(WorkerJob.Holder holder, String id) {
        return find(id).filter(job -> holder.equals(job.holder()) && recorder.isAwaited(job))
                .orElseThrow(JobClaims::gone);
    }

    private static Refusal gone() {
        return Refusal.notFound("this worker has no such job; drop it");
    }
}
