package dev.coppice.worker.warm;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CheckoutTurnsTest {
    @Test
    void theFirstHasEveryCoreAndOneTooManyWaitsForAnEnd() throws InterruptedException {
        CheckoutTurns turns = new CheckoutTurns(2);
        try (CheckoutTurns.Ticket first = turns.join();
                CheckoutTurns.Ticket third = turns.join()) {
            assertThat(first.await()).isTrue();
            assertThat(first.workers()).isEqualTo(2);
            try (CheckoutTurns.Ticket second = turns.join()) {
                assertThat(second.await()).isTrue();
                assertThat(second.workers()).isEqualTo(1);
                assertThat(third.await()).isFalse();
            }
            assertThat(third.await()).isTrue();
        }
    }
}
