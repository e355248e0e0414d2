package dev.coppice.orchestrator.forge;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.forge.client.Forge;
import dev.coppice.orchestrator.forge.client.ForgeConnection;
import dev.coppice.orchestrator.forge.client.ForgeFailure;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.store.Outbox;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Comments on their way to a forge. Each enters the outbox with the change that it tells of, and carries a mark by which
 * a second delivery finds the first. Blocks.
 */
public record ForgePosts(Outbox outbox, Clock clock) {
    private static final String MARK = "<!-- coppice:";

    /** A later post with the same {@code key} replaces the comment's text. */
    record Post(Forge.Place place, String key, String text) {}

    static boolean isOwn(Forge.Comment comment) {
        return comment.text().startsWith(MARK);
    }

    static void add(TaskTransaction transaction, String project, Post post) {
        transaction.tables().send(channel(project), "comment", Json.write(post), transaction.now());
    }

    /** In order. Returns the latest refusal of the last day, such as of a comment on a locked issue. */
    Optional<String> deliver(ForgeConnection connection) throws IOException {
        String channel = channel(connection.key());

        for (List<Outbox.Delivery> due = outbox.pending(channel); !due.isEmpty(); due = outbox.pending(channel)) {
            Outbox.Delivery delivery = due.get(0);
            Post post = Json.read(requireNonNull(outbox.event(delivery).text()), Post.class);
            try {
                write(connection.forge(), post);
                outbox.delivered(delivery);
            } catch (ForgeFailure failure) {
                if (failure.affectsAll()) {
                    throw failure;
                }
                outbox.giveUp(delivery, "cannot comment on #" + post.place().number() + ": " + failure.getMessage());
            }
        }
        Instant recent = clock.instant().minus(Duration.ofDays(1));
        return outbox.failed(channel).stream()
                .filter(failed -> failed.createdAt().isAfter(recent))
                .flatMap(failed -> Stream.ofNullable(failed.error()))
                .reduce((earlier, later) -> later);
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
