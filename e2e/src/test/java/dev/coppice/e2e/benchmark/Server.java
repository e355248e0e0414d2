package dev.coppice.e2e.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Waiting;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;

/** Coppice's server, as the measures use it. */
record Server(Repository repository) {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(500);
    private static final Duration IDLE_CPU = Duration.ofMillis(20);

    Installation user() {
        return repository.installation();
    }

    /** Queues a script through the API, and returns the task's id. */
    String submit(String script) {
        return repository.submit(script, "title", "script");
    }

    /** Waits without polling, which would take time from what is measured. */
    JsonNode awaitEnd(String id) {
        JsonNode task;
        do {
            task = Json.parse(user().api("GET", "/tasks/" + id + "?wait=true", ""));
        } while (!task.path("ended").asBoolean());
        return task.at("/attempts/0");
    }

    JsonNode awaitDone(String id) {
        JsonNode attempt = awaitEnd(id);
        assertThat(attempt.path("state").asText()).as("%s", attempt).isEqualTo("done");
        return attempt;
    }

    JsonNode queue() {
        return Json.parse(user().api("GET", "/queue", ""));
    }

    long pid() {
        return user().server().path("pid").asLong();
    }

    /** Waits until the pool is full and the background work is over, so that no side pays for another's round. */
    void settle(int warmTrees) {
        Waiting.eventually()
                .atMost(Duration.ofMinutes(10))
                .pollInterval(POLL_INTERVAL)
                .until(() -> queue().path("warmTrees").asInt() >= warmTrees);
        ProcessHandle server = ProcessHandle.of(pid()).orElseThrow();
        AtomicReference<Duration> before = new AtomicReference<>(Duration.ZERO);
        Waiting.eventually()
                .atMost(Duration.ofMinutes(10))
                .pollInterval(POLL_INTERVAL)
                .until(() -> {
                    Duration used = server.info().totalCpuDuration().orElseThrow();
                    return used.minus(before.getAndSet(used)).compareTo(IDLE_CPU) <= 0
                            && server.children().findAny().isEmpty();
                });
        user().exec("sync", "--file-system", repository.path().toString()).ok();
    }
}
