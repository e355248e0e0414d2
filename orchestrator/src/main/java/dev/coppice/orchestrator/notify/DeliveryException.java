package dev.coppice.orchestrator.notify;

import dev.coppice.worker.output.TerminalText;
import java.time.Duration;

/** A try that failed. The message is in Coppice's own words, so it holds no URL or secret and may be stored. */
final class DeliveryException extends Exception {
    private final String problem;
    private final String answer;
    private final Duration retryAfter;
    private final boolean permanent;

    DeliveryException(String problem) {
        this(problem, "");
    }

    DeliveryException(String problem, String answer) {
        this(problem, answer, Duration.ZERO, false);
    }

    /** The receiver's own {@code answer} may repeat a secret, so it is never stored or logged. */
    DeliveryException(String problem, String answer, Duration retryAfter, boolean permanent) {
        this.problem = problem;
        this.answer = TerminalText.line(answer, 300);
        this.retryAfter = retryAfter;
        this.permanent = permanent;
    }

    @Override
    public String getMessage() {
        return problem;
    }

    String withAnswer() {
        return answer.isEmpty() ? problem : problem + " (it said: " + answer + ")";
    }

    Duration retryAfter() {
        return retryAfter;
    }

    boolean permanent() {
        return permanent;
    }
}
