package dev.coppice.orchestrator.notify;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import com.icegreen.greenmail.util.ServerSetupTest;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.config.channel.NotifyChannel;
import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.store.Outbox;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A notifier on a real database, with a receiver on loopback and a clock that moves only when told. */
abstract class NotifierFixture {
    record Request(String uri, MultiMap headers, String body) {
        JsonNode json() {
            return Json.read(body, JsonNode.class);
        }
    }

    @TempDir
    Path home;

    final List<Request> requests = new CopyOnWriteArrayList<>();
    final Map<String, String> environment = new ConcurrentHashMap<>();
    volatile BiConsumer<Request, HttpServerResponse> receiver = (request, response) -> response.end();
    volatile Runnable afterReadingChannels = () -> {};
    volatile Instant now = Instant.now();
    String origin;
    Jdbi jdbi;
    private Database database;
    Notifier notifier;

    final Vertx vertx = Vertx.vertx();
    private volatile List<NotifyChannel> channels = List.of();

    @BeforeEach
    void open() throws IOException {
        database = Database.open(home.resolve("db"));
        jdbi = Jdbi.create("jdbc:sqlite:" + home.resolve("db") + "?busy_timeout=30000&synchronous=OFF");
        origin = "http://127.0.0.1:"
                + vertx.createHttpServer()
                        .requestHandler(http -> http.body().onSuccess(body -> {
                            Request request = new Request(http.uri(), http.headers(), body.toString());
                            requests.add(request);
                            receiver.accept(request, http.response());
                        }))
                        .listen(0, "127.0.0.1")
                        .await()
                        .actualPort();
        environment.putAll(Map.of("HOME", home.toString(), "PATH", home + ":/usr/bin:/bin"));
        startNotifier();
    }

    @AfterEach
    void close() {
        notifier.close();
        database.close();
        vertx.close().await();
    }

    void startNotifier() {
        Clock clock = new Clock() {
            @Override
            public Instant instant() {
                return now;
            }

            @Override
            public ZoneId getZone() {
                return ZoneOffset.UTC;
            }

            @Override
            public Clock withZone(ZoneId zone) {
                return this;
            }
        };
        notifier = new Notifier(
                vertx,
                new Outbox(database),
                this::readChannels,
                () -> environment,
                () -> "http://127.0.0.1:7420",
                clock);
        notifier.start();
    }

    private List<NotifyChannel> readChannels() {
        List<NotifyChannel> read = channels;
        afterReadingChannels.run();
        return read;
    }

    static GreenMail startMailServer() {
        ServerSetup setup = ServerSetupTest.SMTP.dynamicPort();
        setup.setServerStartupTimeout(60_000);
        GreenMail smtp = new GreenMail(setup);
        smtp.start();
        smtp.setUser("me@example.com", "me", "right");
        return smtp;
    }

    void configure(String yaml) throws IOException {
        channels = List.of(new YAMLMapper().readValue(yaml.replace("ORIGIN", origin), NotifyChannel[].class));
    }

    void emit(String event, TaskJson task, String text) {
        jdbi.useTransaction(handle -> Outbox.add(handle, event, task, text, now));
        notifier.wake();
    }

    void pass(Duration time) {
        now = now.plus(time);
        notifier.wake();
    }

    Request request(int index) {
        until(() -> requests.size() > index);
        return requests.get(index);
    }

    void awaitTries(int tries) {
        until(() -> notifier.failures().stream().anyMatch(failure -> failure.tries() == tries));
    }

    void awaitNothingOwed() {
        until(() -> count("outbox WHERE routed = 0") == 0 && count("deliveries") == 0);
    }

    int count(String rows) {
        return jdbi.withHandle(handle ->
                handle.select("SELECT count(*) FROM " + rows).mapTo(int.class).one());
    }

    static void until(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60))
                .until(condition);
    }
}
