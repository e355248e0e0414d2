package dev.coppice.orchestrator.forge;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.forge.client.ConnectedForgeProject;
import dev.coppice.orchestrator.forge.client.Forge;
import dev.coppice.orchestrator.forge.client.ForgeFailure;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.store.Outbox;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Comments on their way to a forge. Each enters the outbox with the change that it tells of, and carries a mark by which
 * a second delivery finds the first. Blocks.
 */
public record OutgoingForgeComments(Outbox outbox, Clock clock) {
    private static final String MARK = "<!-- coppice:";

    /** A later post with the same {@code key} replaces the comment's text. */
    record Post(Forge.Place place, String key, String text) {}

    static boolean isOwn(Forge.Comment comment) {
        return comment.text().startsWith(MARK);
    }

    static void add(TaskTransaction transaction, String project, Post post) {
        transaction.tables().send(channel(project), "comment", Json.write(post), transaction.now());
    }

    /**
     * In order for each place. What the token may not post is kept, since the user can mend that. Returns the latest
     * refusal that still holds up a comment, or that lost one in the last day.
     */
    Optional<String> deliver(ConnectedForgeProject connection) throws IOException {
        String channel = channel(connection.key());
        Map<Forge.Place, String> heldUp = new HashMap<>();
        for (Optional<Outbox.Delivery> next = after(channel, 0);
                next.isPresent();
                next = after(channel, next.get().seq())) {
            deliver(connection.forge(), next.get(), heldUp);
        }
        Instant recent = clock.instant().minus(Duration.ofDays(1));
        return outbox.failed(channel).stream()
                .filter(failed -> !failed.givenUp() || failed.createdAt().isAfter(recent))
                .flatMap(failed -> Stream.ofNullable(failed.error()))
                .reduce((earlier, later) -> later);
    }

    private Optional<Outbox.Delivery> after(String channel, long seq) {
        return outbox.pending(channel).stream()
                .filter(delivery -> delivery.seq() > seq)
                .findFirst();
    }

    private void deliver(Forge forge, Outbox.Delivery delivery, Map<Forge.Place, String> heldUp) throws IOException {
        Post post = Json.read(requireNonNull(outbox.event(delivery).text()), Post.class);
        if (!heldUp.containsKey(post.place())) {
            try {
                write(forge, post);
                outbox.delivered(delivery);
                return;
            } catch (ForgeFailure failure) {
                if (failure.affectsAll()) {
                    throw failure;
                }
                String error = "cannot comment on #" + post.place().number() + ": " + failure.getMessage();
                if (!failure.isForbidden() && !failure.isServerError()) {
                    outbox.giveUp(delivery, error);
                    return;
                }
                heldUp.put(post.place(), error);
            }
        }
        outbox.retryLater(delivery, requireNonNull(heldUp.get(post.place())), Instant.EPOCH, Instant.EPOCH);
    }

    private static void write(Forge forge, Post post) throws IOException {
        String mark = MARK + post.key() + " -->";
        String text = mark + "\n\n" + post.text().stripTrailing();
        // Anyone can copy a mark.
        long self = forge.self().id();
        Optional<Forge.Comment> earlier = forge.comments(post.place()).stream()
                .filter(comment ->
                        comment.author().id() == self && comment.text().startsWith(mark))
                .findFirst();
        if (earlier.isEmpty()) {
            forge.addComment(post.place(), text);
        } else if (!earlier.get().text().equals(text)) {
            forge.editComment(post.place(), earlier.get().id(), text);
        }
    }

    private static String channel(String project) {
        return "forge " + project;
    }
}
