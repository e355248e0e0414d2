package dev.coppice.orchestrator.forge.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.outbound.RetryAfterParser;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** When one forge may be asked again. For one request at a time. */
final class ForgeRateLimiter {
    private static final Duration USUAL_HOLD = Duration.ofMinutes(1);
    private static final Duration LONGEST_HOLD = Duration.ofHours(1);

    private final Duration writePause;
    private final InstantSource clock;
    private Instant heldUntil = Instant.MIN;
    private Instant nextWrite = Instant.MIN;

    ForgeRateLimiter(Duration writePause, InstantSource clock) {
        this.writePause = writePause;
        this.clock = clock;
    }

    void requireOpen() throws ForgeFailure {
        if (clock.instant().isBefore(heldUntil)) {
            throw held();
        }
    }

    /** Blocks. */
    void pauseBeforeWrite() {
        if (clock.instant().isBefore(nextWrite)) {
            LockSupport.parkNanos(Math.min(
                    writePause.toNanos(),
                    Duration.between(clock.instant(), nextWrite).toNanos()));
        }
        nextWrite = clock.instant().plus(writePause);
    }

    /** Throws if the answer is a refusal for the limit. */
    void note(ForgeResponse answer) throws ForgeFailure {
        Instant now = clock.instant();
        Duration wait = RetryAfterParser.parse(answer.header("Retry-After"), now);
        boolean spent = (answer.header("X-RateLimit-Remaining") + answer.header("RateLimit-Remaining")).equals("0");
        String reset = answer.header("X-RateLimit-Reset") + answer.header("RateLimit-Reset");
        if (wait.isZero() && spent && reset.matches("\\d{1,11}")) {
            wait = Duration.between(now, Instant.ofEpochSecond(Long.parseLong(reset)));
        }
        boolean refused = answer.status() == 429
                || (answer.status() == 403
                        && (spent
                                || !wait.isZero()
                                || answer.body().toString(UTF_8).contains("rate limit")));
        if (refused && wait.compareTo(Duration.ZERO) <= 0) {
            wait = USUAL_HOLD;
        }
        if (refused || spent || answer.status() == 503) {
            heldUntil = now.plus(Collections.min(List.of(wait, LONGEST_HOLD)));
        }
        if (refused) {
            throw held();
        }
    }

    private ForgeFailure held() {
        return new ForgeFailure("the forge's rate limit is reached; Coppice asks again at "
                + heldUntil.atZone(ZoneId.systemDefault()).toLocalTime().truncatedTo(ChronoUnit.SECONDS));
    }
}
