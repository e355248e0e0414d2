package dev.coppice.worker.egress;

import dev.coppice.worker.spec.ModelUsage;
import java.io.IOException;
import java.time.Duration;

/** What a turn's model calls have cost, by the gateway's own count and by the meter's ledger. */
final class TurnCostCounter {
    private static final Duration TIME_FOR_BILLS = Duration.ofSeconds(5);

    private final Ledger ledger;
    private ModelUsage seen;
    private ModelUsage billed = ModelUsage.NOTHING;

    /** {@code earlier} is what a server before this one has counted. */
    TurnCostCounter(Ledger ledger, ModelUsage earlier) throws IOException {
        this.ledger = ledger;
        seen = higher(earlier, ledger.total().usage());
    }

    /** Returns the gateway's count so far. */
    synchronized ModelUsage add(ModelUsage added) {
        seen = seen.plus(added);
        return seen;
    }

    synchronized ModelUsage total() {
        return higher(seen, billed);
    }

    /** Takes the cost from the ledger, once the gateway has closed. A call that stays open makes it an estimate. */
    void settle() throws IOException, InterruptedException {
        long began = System.nanoTime();
        Ledger.Total total = ledger.total();
        while (!total.settled() && System.nanoTime() - began < TIME_FOR_BILLS.toNanos()) {
            Thread.sleep(20);
            total = ledger.total();
        }
        if (!total.settled()) {
            ledger.close();
        }
        synchronized (this) {
            billed = total.settled() ? total.usage() : total.usage().plus(Ledger.UNREPORTED);
        }
    }

    /** The gateway misses what a crash cuts off, and the ledger what a full disk refuses. Neither counts too much. */
    private static ModelUsage higher(ModelUsage seen, ModelUsage billed) {
        if (count(billed) >= count(seen)) {
            return billed;
        }
        return billed.estimated() ? seen.plus(Ledger.UNREPORTED) : seen;
    }

    private static long count(ModelUsage usage) {
        return usage.tokens() == null
                ? -1
                : usage.tokens().input() + usage.tokens().output();
    }
}
