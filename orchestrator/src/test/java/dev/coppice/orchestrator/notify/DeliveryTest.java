package dev.coppice.orchestrator.notify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.orchestrator.api.ChannelTestJson;
import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.orchestrator.outbound.RetryAfterParser;
import dev.coppice.orchestrator.store.Outbox;
import io.vertx.core.http.HttpServerResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeliveryTest extends NotifierFixture {
    private void answer(int status) {
        receiver = (request, response) -> response.setStatusCode(status).end("no route " + request.uri());
    }

    private List<String> received(String uri) {
        return requests.stream()
                .filter(request -> request.uri().equals(uri))
                .map(request -> request.json().get("event").asText())
                .toList();
    }

    @Test
    void aWebhookAndACommandGetTheSameJson() throws Exception {
        configure("[{webhook: ORIGIN/hook}, {command: cat > got.json}]");
        emit("done", Samples.task(task -> task.put("title", "naïve $(id)")), null);
        awaitNothingOwed();

        JsonNode json = request(0).json();
        assertThat(json.fieldNames()).toIterable().containsExactly("id", "event", "task", "url");
        assertThat(json.at("/task/title").asText()).isEqualTo("naïve $(id)");
        assertThat(json.get("url").asText()).isEqualTo("http://127.0.0.1:7420/tasks/12");
        assertThat(Files.readString(home.resolve("got.json")))
                .isEqualTo(request(0).body() + "\n");
    }

    @Test
    void aRolledBackEndingSendsNothingAndACommittedOneOutlivesTheServer() throws Exception {
        configure("[{webhook: ORIGIN/hook}]");
        notifier.close();
        jdbi.useHandle(handle -> {
            Outbox.add(handle.begin(), "failed", Samples.task(), null, now);
            handle.rollback();
        });
        emit("done", Samples.task(), null);
        startNotifier();
        awaitNothingOwed();
        assertThat(received("/hook")).containsExactly("done");
    }

    @Test
    void anEventRightAfterAChannelIsAddedReachesIt() throws Exception {
        CompletableFuture<Void> read = new CompletableFuture<>();
        CompletableFuture<Void> emitted = new CompletableFuture<>();
        afterReadingChannels = () -> {
            read.complete(null);
            emitted.join();
        };
        notifier.wake();
        until(read::isDone);

        configure("[{webhook: ORIGIN/hook}]");
        emit("done", Samples.task(), null);
        emitted.complete(null);

        awaitNothingOwed();
        assertThat(received("/hook")).containsExactly("done");
    }

    @Test
    void retriesKeepTheIdAndTheOrderAcrossARestart() throws Exception {
        configure("[{webhook: ORIGIN/hook}]");
        answer(503);
        emit("done", Samples.task(), null);
        emit("failed", Samples.task(), null);
        awaitTries(1);
        assertThat(notifier.failures().get(0).nextTryAt().toEpochMilli()).isEqualTo(now.toEpochMilli() + 1000);
        pass(Duration.ofSeconds(1));
        awaitTries(2);

        notifier.close();
        answer(204);
        startNotifier();
        awaitNothingOwed();
        assertThat(received("/hook")).containsExactly("done", "done", "done", "failed");
        assertThat(request(2).body()).isEqualTo(request(0).body());
        assertThat(notifier.failures()).isEmpty();
    }

    @Test
    void aSilentChannelDelaysNoOther() throws Exception {
        CompletableFuture<HttpServerResponse> held = new CompletableFuture<>();
        receiver = (request, response) -> {
            if (!request.uri().equals("/slow") || !held.complete(response)) {
                response.end();
            }
        };
        configure("[{webhook: ORIGIN/slow}, {webhook: ORIGIN/quick}]");
        emit("done", Samples.task(), null);
        emit("failed", Samples.task(), null);
        until(() -> received("/quick").size() == 2 && held.isDone());
        assertThat(received("/slow")).containsExactly("done");
        held.get().end();
        awaitNothingOwed();
    }

    @Test
    void aMessageThatTheReceiverChokesOnLetsLaterOnesPass() throws Exception {
        receiver = (request, response) -> response.setStatusCode(request.body().contains("poison") ? 500 : 200)
                .end();
        configure("[{webhook: ORIGIN/hook}]");
        emit("paused", null, "poison");
        emit("done", Samples.task(), null);
        for (int tries = 1; tries < 4; tries++) {
            awaitTries(tries);
            pass(DeliveryRetryPolicy.pauseAfter(tries));
        }
        until(() -> received("/hook").contains("done"));
        assertThat(received("/hook").indexOf("done")).isEqualTo(4);
    }

    @Test
    void retryAfterHoldsTheWholeChannelEvenAcrossARestart() throws Exception {
        receiver = (request, response) ->
                response.setStatusCode(429).putHeader("Retry-After", "90").end();
        configure("[{webhook: ORIGIN/hook}]");
        emit("done", Samples.task(), null);
        awaitTries(1);
        answer(200);
        emit("failed", Samples.task(), null);
        pass(Duration.ofSeconds(89));
        notifier.close();
        startNotifier();
        notifier.close();
        assertThat(requests).hasSize(1);

        startNotifier();
        pass(Duration.ofSeconds(1));
        awaitNothingOwed();
        assertThat(received("/hook")).containsExactly("done", "done", "failed");
    }

    @Test
    void retryAfterMayBeAFractionOrADate() {
        Instant noon = Instant.parse("2026-01-05T12:00:00Z");
        assertThat(RetryAfterParser.parse("1.5", noon)).hasMillis(1500);
        assertThat(RetryAfterParser.parse("Mon, 05 Jan 2026 12:02:00 GMT", noon))
                .hasMinutes(2);
        assertThat(RetryAfterParser.parse("9".repeat(40), noon)).hasDays(1);
        assertThat(RetryAfterParser.parse("soon", noon)).isZero();
    }

    @Test
    void givingUpTakesADayOfTryingAndIsListedUntilPruned() throws Exception {
        assertThat(IntStream.range(1, 160)
                        .mapToObj(DeliveryRetryPolicy::pauseAfter)
                        .reduce(Duration.ZERO, Duration::plus))
                .isGreaterThan(Duration.ofDays(1));
        configure("[{webhook: ORIGIN/hook}]");
        answer(500);
        emit("done", Samples.task(), null);
        awaitTries(1);
        pass(Duration.ofDays(10));
        awaitTries(2);
        assertThat(notifier.failures().get(0).givenUp())
                .as("after a long sleep")
                .isFalse();

        jdbi.useHandle(handle -> handle.execute("UPDATE deliveries SET tries = 159"));
        pass(Duration.ofMinutes(10));
        awaitTries(160);
        assertThat(notifier.failures().get(0).givenUp()).isTrue();
        pass(Duration.ofHours(2));
        until(() -> count("outbox") == 0);
        assertThat(notifier.failures()).isEmpty();
    }

    @Test
    void aNewChannelGetsNoOldEventsAndFiltersApply() throws Exception {
        emit("failed", Samples.task(), null);
        awaitNothingOwed();
        configure("""
                - webhook: ORIGIN/all
                - {webhook: ORIGIN/bad, events: [failed, timed_out]}
                - {webhook: ORIGIN/digest, events: [], digest: true}
                """);
        emit("done", Samples.task(), null);
        emit("timed_out", Samples.task(), null);
        emit("digest", null, "2 tasks ended");
        awaitNothingOwed();
        assertThat(received("/all")).containsExactly("done", "timed_out");
        assertThat(received("/bad")).containsExactly("timed_out");
        assertThat(received("/digest")).containsExactly("digest");
    }

    @Test
    void failuresAreListedWithoutStoringUrlsOrWhatReceiversSay() throws Exception {
        answer(410);
        configure("[{webhook: ORIGIN/hunter2}, {command: 'echo hunter2 >&2; exit 3'}, {slack: {env: SLACK_URL}}]");
        emit("done", Samples.task(), null);
        until(() -> notifier.failures().size() == 3);

        assertThat(notifier.failures())
                .map(failure -> failure.channel() + " " + failure.givenUp() + " " + failure.error())
                .containsExactly(
                        "webhook (entry 1) true the receiver answered HTTP 410; check the URL",
                        "command (entry 2) false the command exited with code 3; `coppice notify test` shows its errors",
                        "slack (entry 3) false the variable SLACK_URL is not set; export it and run `coppice notify test`");
        assertThat(notifier.test().get(1).error()).endsWith("(it said: hunter2)");
        assertThat(Files.readString(home.resolve("db"), ISO_8859_1)).doesNotContain("hunter2", origin);
    }

    @Test
    void aTestThatWorksReleasesWhatWasWaiting() throws Exception {
        configure("[{webhook: {env: HOOK}, events: [done]}]");
        emit("done", Samples.task(), null);
        awaitTries(1);
        assertThat(notifier.finding().detail()).startsWith("1 undelivered; webhook (entry 1): the variable HOOK");
        environment.put("HOOK", origin + "/hook");
        assertThat(notifier.test()).containsExactly(new ChannelTestJson("webhook (entry 1)", true, null));
        awaitNothingOwed();
        assertThat(received("/hook")).containsExactly("test", "done");
        assertThat(notifier.finding().status()).isEqualTo(DoctorFinding.Status.OK);
    }

    @Test
    void aDeletedDiscordHookIsCalledOnce() throws Exception {
        answer(404);
        configure("[{discord: ORIGIN/deleted}]");
        emit("done", Samples.task(), null);
        emit("failed", Samples.task(), null);

        until(() -> notifier.failures().size() == 2);

        assertThat(notifier.failures())
                .allMatch(failure -> failure.givenUp() && failure.error().contains("404"));
        assertThat(requests).hasSize(1);
    }
}
