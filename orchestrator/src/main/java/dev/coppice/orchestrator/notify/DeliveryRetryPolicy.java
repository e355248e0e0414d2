package dev.coppice.orchestrator.notify;

import dev.coppice.orchestrator.store.Outbox.Delivery;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Decides what a channel sends next, when, and when it stops trying. */
final class DeliveryRetryPolicy {
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);
    private static final Duration LEAST_RETRY_TIME = Duration.ofDays(1);

    /** These take over a day. They are counted too, so that time spent suspended does not end the retries. */
    private static final int LEAST_TRIES = 160;

    /** After this many tries, later messages may go first: the receiver may reject only this one. */
    private static final int TRIES_IN_ORDER = 4;

    record NextDelivery(Delivery delivery, Instant at) {}

    private DeliveryRetryPolicy() {}

    /** One second after the first failure, then twice as long each time. */
    static Duration pauseAfter(int tries) {
        return Duration.ofSeconds(Math.min(1L << Math.min(tries - 1, 20), LONGEST_PAUSE.toSeconds()));
    }

    static boolean shouldGiveUp(int tries, Duration age) {
        return tries >= LEAST_TRIES && age.compareTo(LEAST_RETRY_TIME) >= 0;
    }

    /** Chooses among one channel's deliveries, given oldest first. */
    static Optional<NextDelivery> next(List<Delivery> pending, Instant now) {
        Instant earliest = pending.stream()
                .map(Delivery::heldUntil)
                .filter(now::isBefore)
                .max(Comparator.naturalOrder())
                .orElse(now);
        NextDelivery first = null;
        for (Delivery delivery : pending) {
            // No pause is longer than the longest, unless the clock was set back since.
            boolean waits =
                    delivery.dueAt().isAfter(earliest) && !delivery.dueAt().isAfter(now.plus(LONGEST_PAUSE));
            Instant at = waits ? delivery.dueAt() : earliest;
            if (first == null || at.isBefore(first.at())) {
                first = new NextDelivery(delivery, at);
            }
            if (delivery.tries() < TRIES_IN_ORDER) {
                break;
            }
        }
        return Optional.ofNullable(first);
    }
}
