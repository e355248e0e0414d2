package dev.coppice.worker.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.threads.VertxFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Vert.x's own close waits for pending writes, which a host that has stopped reading never takes. */
class StalledUploadTest extends EgressFixture {
    private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(4);

    private ServerSocket listening;

    @BeforeAll
    static void shortenTheWriteTimeout() {
        vertx.close().await();
        vertx = VertxFactory.create(2, WRITE_TIMEOUT);
    }

    @BeforeEach
    void listenWithoutReading() throws IOException {
        listening = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
        network.portByAddress.put(PUBLIC, listening.getLocalPort());
    }

    @AfterEach
    void stopListening() throws IOException {
        listening.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n", "not HTTP\r\n\r\n"})
    void aHostThatStopsReadingKeepsNoSocketAfterTheAttempt(String answer) throws IOException {
        open(NetworkMode.PUBLIC);
        RawHttpClient wire = beginUpload("POST http://site.test/");
        try (Socket host = listening.accept()) {
            uploadUntilStalled(wire);
            host.getOutputStream().write(answer.getBytes(ISO_8859_1));
            if (!answer.isEmpty()) {
                wire.head();
            }

            egress.close();

            awaitClosed(host);
        }
    }

    @Test
    void anUploadThatIsNotReadFailsWhileTheAttemptRuns() throws IOException {
        open(NetworkMode.PUBLIC);
        RawHttpClient wire = beginUpload("POST http://site.test/");
        try (Socket host = listening.accept()) {
            uploadUntilStalled(wire);

            RawHttpClient.Answer answer = wire.answer();

            assertThat(answer.status()).isEqualTo(502);
            assertThat(answer.body()).contains("site.test", "stalled");
            awaitClosed(host);
        }
    }

    @Test
    void aProviderThatStopsReadingKeepsNeitherItsSocketNorTheMeter() throws IOException {
        openGateway();
        RawHttpClient wire = beginUpload("POST /v1/messages");
        try (Socket provider = listening.accept()) {
            uploadUntilStalled(wire);

            egress.close();

            awaitClosed(provider);
            assertThat(meterServer.finish(false)).succeedsWithin(Duration.ofSeconds(30));
        }
    }

    private RawHttpClient beginUpload(String methodAndUri) throws IOException {
        return wire().request(methodAndUri, "", "Content-Length: 1000000000").send("x");
    }

    private static void awaitClosed(Socket host) {
        await().atMost(WRITE_TIMEOUT.plusSeconds(30))
                .untilAsserted(
                        () -> assertThatThrownBy(() -> host.getOutputStream().write('\n'))
                                .isInstanceOf(IOException.class));
    }

    private static void uploadUntilStalled(RawHttpClient wire) {
        AtomicLong sent = new AtomicLong();
        vertx.executeBlocking(
                () -> {
                    while (true) {
                        wire.send("x".repeat(65_536));
                        sent.incrementAndGet();
                    }
                },
                false);
        AtomicLong before = new AtomicLong();
        await().pollInterval(Duration.ofMillis(300))
                .until(() -> sent.get() > 0 && before.getAndSet(sent.get()) == sent.get());
    }
}
