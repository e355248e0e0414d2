package dev.coppice.worker.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.coppice.worker.spec.NetworkMode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Vert.x's own close does not do. If these pass with that close, the cast in {@link OpenSockets} can go. */
class OpenSocketsTest extends EgressFixture {
    @ParameterizedTest
    @ValueSource(strings = {"", "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n", "not HTTP\r\n\r\n"})
    void aHostThatStopsReadingAnUploadKeepsNoSocketAfterTheAttempt(String answer) throws IOException {
        try (ServerSocket listening = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            network.portByAddress.put(PUBLIC, listening.getLocalPort());
            open(NetworkMode.PUBLIC);
            RawHttpClient wire = wire().request("POST http://site.test/", "", "Content-Length: 1000000000")
                    .send("x");
            try (Socket host = listening.accept()) {
                uploadUntilStalled(wire);
                host.getOutputStream().write(answer.getBytes(ISO_8859_1));
                if (!answer.isEmpty()) {
                    wire.head();
                }

                egress.close();

                await().untilAsserted(() -> assertThatThrownBy(
                                () -> host.getOutputStream().write('\n'))
                        .isInstanceOf(IOException.class));
            }
        }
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
