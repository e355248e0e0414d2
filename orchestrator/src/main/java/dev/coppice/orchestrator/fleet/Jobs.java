package dev.coppice.orchestrator.fleet;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.config.Config;
import dev.coppice.orchestrator.dispatch.Assignment;
import dev.coppice.orchestrator.queue.RemoteBook;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Job;
import dev.coppice.orchestrator.task.State;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.wire.Messages;
import dev.coppice.worker.files.Fingerprint;
import dev.coppice.worker.output.LogFile;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.run.Worker;
import dev.coppice.worker.spec.AttemptResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.workspace.Exporter;
import dev.coppice.worker.workspace.HostGit;
import dev.coppice.worker.workspace.Snapshot;
import dev.coppice.worker.workspace.SourceRepository;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives jobs to the workers that Temporal has brought them to, each to one only. Every call blocks. */
final class Jobs {
    private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);
    private static final Pattern TURN_ID = Pattern.compile("(\\d{1,15})\\.(\\d{1,6})-(\\d{1,6})-\\w+");

    private final Fleet.Parts parts;
    private final RemoteBook book;
    private final Roster roster;
    private final String secret;

    Jobs(Fleet.Parts parts, Roster roster) {
        this.parts = parts;
        this.book = parts.book();
        this.roster = roster;
        this.secret = book.constant("fleet-secret");
    }

    /** A turn that is on offer. */
    record Offer(Task task, Attempt attempt, String pool) {}

    /** The same after a restart, and not to be guessed: a worker learns it from Temporal alone. */
    String idOf(Attempt attempt) {
        String turn = attempt.id() + "-" + attempt.instruction().turn();
        return turn + "-" + Fingerprint.of(List.of(secret, turn));
    }

    Optional<Job> find(String id) {
        return book.read(tables -> tables.find(id));
    }

    Optional<Offer> offer(String id) {
        Matcher form = TURN_ID.matcher(id);
        if (!form.matches() || !id.endsWith(Fingerprint.of(List.of(secret, id.substring(0, id.lastIndexOf('-')))))) {
            return Optional.empty();
        }
        Task task = parts.tasks().task(form.group(1));
        Attempt attempt = task.attempt(new AttemptId(task.id(), Integer.parseInt(form.group(2))));
        String pool = task.options().on();
        return pool != null && attempt.state() == State.QUEUED && idOf(attempt).equals(id)
                ? Optional.of(new Offer(task, attempt, pool))
                : Optional.empty();
    }

    /** The holder may ask again, as when the first answer was lost. */
    Messages.Claim claim(String id, Job.Holder holder) {
        Optional<Job> known = find(id);
        if (known.isEmpty()) {
            offer(id).filter(offer -> serves(holder, offer.pool())).ifPresent(offer -> start(id, offer, holder));
        } else if (known.get().holder() == null && serves(holder, known.get().pool())) {
            book.write(tables -> tables.hand(id, holder));
        }
        return new Messages.Claim(
                find(id).filter(job -> holder.equals(job.holder()) && job.standing() == Job.Standing.OPEN)
                        .map(this::commission)
                        .orElse(null));
    }

    private boolean serves(Job.Holder holder, String pool) {
        return roster.find(holder.name())
                .filter(member -> member.labels().contains(pool))
                .isPresent();
    }

    private void start(String id, Offer offer, Job.Holder holder) {
        Attempt attempt = offer.attempt();
        Config config = parts.settings().current();
        Job job = new Job(
                id,
                attempt.id(),
                attempt.instruction().turn(),
                offer.pool(),
                holder,
                Job.Standing.OPEN,
                logLength(attempt, false),
                logLength(attempt, true));
        String commission;
        try {
            Assignment assignment =
                    Assignment.of(offer.task(), attempt, config, parts.keyring().environment());
            parts.refs()
                    .pin(assignment.repository().root(), assignment.repository().start());
            commission = Json.write(commission(assignment));
        } catch (IOException | Refusal e) {
            LOG.warn("cannot hand out attempt {}", attempt.id(), e);
            if (book.claim(job, "{}", config)) {
                book.finish(job, AttemptResult.of(Ending.FAILED, TerminalText.line(Worker.explain(e), 600)));
            }
            return;
        }
        book.claim(job, commission, config);
    }

    private long logLength(Attempt attempt, boolean raw) {
        return LogFile.length(parts.worker().logFile(attempt.id().toString(), raw));
    }

    Messages.Commission commission(Assignment assignment) throws IOException {
        return new Messages.Commission(
                assignment,
                exporter(assignment.repository())
                        .describe(parts.settings().folders().home()),
                book.read(tables -> tables.lastTurn(assignment.attempt().id()))
                        .map(Job::id)
                        .orElse(null));
    }

    Messages.Commission commission(Job job) {
        return Json.read(
                book.read(tables -> tables.commission(job.id())).orElseThrow(Jobs::gone), Messages.Commission.class);
    }

    Exporter exporter(RepositorySpec repository) throws IOException {
        return new Exporter(
                SourceRepository.open(repository.root(), parts.keyring().environment()), repository);
    }

    /** Whether refs of the repository reach every commit of a delivery. */
    boolean isStored(RepositorySpec repository, Messages.Delivery delivery) {
        List<String> tips = new ArrayList<>(requireNonNullElse(delivery.aside(), List.of()));
        Optional.ofNullable(delivery.result().findings().work()).ifPresent(work -> tips.add(work.commit()));
        if (tips.isEmpty() || !tips.stream().allMatch(Snapshot::isObjectId)) {
            return tips.isEmpty();
        }
        try {
            return HostGit.in(repository.root(), parts.keyring().environment())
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
    Job heldBy(Job.Holder holder, String id) {
        return find(id).filter(job -> holder.equals(job.holder()) && book.isCurrent(job))
                .orElseThrow(Jobs::gone);
    }

    /** As {@link #heldBy}, but an overtaken job may still hand in its work. */
    Job awaitedFrom(Job.Holder holder, String id) {
        return find(id).filter(job -> holder.equals(job.holder()) && book.isAwaited(job))
                .orElseThrow(Jobs::gone);
    }

    private static Refusal gone() {
        return Refusal.notFound("this worker has no such job; drop it");
    }
}
