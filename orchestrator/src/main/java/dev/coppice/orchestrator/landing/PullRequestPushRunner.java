package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.LandingTarget;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.worker.threads.DaemonThreads;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Sees one pull request through, from reserving its attempt to storing how it ended. */
final class PullRequestPushRunner implements Runnable {
    private final ReviewRecorder reviews;
    private final TaskRefs refs;
    private final ResultToLand request;
    private final PullRequestOpener opener;
    private final AttemptId id;
    private final LandingCancellation cancellation = new LandingCancellation();
    private final AtomicBoolean started = new AtomicBoolean();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile @Nullable Stop stop;

    /** Why it ends early. A push is tried again after a shutdown, and not after a cancel. */
    enum Stop {
        CANCEL,
        SHUTDOWN
    }

    PullRequestPushRunner(
            ReviewRecorder reviews, TaskRefs refs, PullRequestOpenerFactory openers, ResultToLand request) {
        this.refs = refs;
        this.reviews = reviews;
        this.request = request;
        this.opener = openers.create(request, cancellation);
        this.id = request.attempt().id();
    }

    /** Keeps replies and other accepts off the attempt until this has ended. */
    void reserve() {
        reviews.begin(id.task(), List.of(id), ReviewJson.of(ReviewState.WORKING, "pushing", request.target()));
    }

    /** One that still waits for its turn ends without it. Returns what to wait for. */
    CompletableFuture<Boolean> stop(Stop cause) {
        if (stop == null) {
            stop = cause;
        }
        cancellation.request();
        DaemonThreads.start("coppice-landing", this);
        return ended;
    }

    CompletableFuture<Boolean> ended() {
        return ended;
    }

    @Override
    public void run() {
        if (started.compareAndSet(false, true)) {
            ReviewJson review = open();
            LandingTarget target = BatchTransitions.target(
                    request.task(),
                    request.attempt(),
                    request.target(),
                    review.landed() && request.options().into() != null);
            reviews.persist(transaction -> {
                ReviewRecorder.record(transaction, id, review, target, null);
                if (stop == Stop.CANCEL) {
                    // In the same transaction, so that no poll of the forge takes it for a failure.
                    transaction.cancel(new TaskReference(id.task(), id.number()), AttemptTransitions.CANCELLED_BY_USER);
                }
            });
            ended.complete(true);
            refs.sweep();
        }
    }

    private ReviewJson open() {
        try {
            cancellation.check();
            return opener.open();
        } catch (IOException | InterruptedException | RuntimeException e) {
            return stop == Stop.SHUTDOWN
                    ? ReviewJson.of(
                            ReviewState.BLOCKED, "the server stopped during the push; accept again", request.target())
                    : cancellation.explain(e, request.target());
        }
    }
}
