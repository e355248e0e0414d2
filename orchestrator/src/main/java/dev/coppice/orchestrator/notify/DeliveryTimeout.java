package dev.coppice.orchestrator.notify;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.coppice.orchestrator.outbound.ConnectionFailureExplainer;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Waits for a receiver. */
final class DeliveryTimeout {
    static final Duration LIMIT = Duration.ofSeconds(20);

    private DeliveryTimeout() {}

    static <T> T await(Future<T> answer) throws DeliveryException, InterruptedException {
        try {
            return answer.toCompletionStage().toCompletableFuture().get(LIMIT.toMillis(), MILLISECONDS);
        } catch (TimeoutException | ExecutionException e) {
            if (e.getCause() instanceof DeliveryException known) {
                throw known;
            }
            throw new DeliveryException(ConnectionFailureExplainer.explain(e, "the receiver", LIMIT));
        }
    }
}
