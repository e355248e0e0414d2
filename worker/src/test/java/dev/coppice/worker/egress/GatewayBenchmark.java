package dev.coppice.worker.egress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Not part of the test run, which its name keeps it out of. docs/performance.md has the command. */
class GatewayBenchmark extends EgressFixture {
    private static final int ROUNDS = 5;
    private static final int CHUNKS = 1000;
    private static final String EVENT = "event: content_block_delta\ndata: {\"type\":\"content_block_delta\","
            + "\"index\":0,\"delta\":{\"type\":\"text_delta\",\"text\":\"sent at %d\"}}\n\n";
    private static final Pattern SENT_AT = Pattern.compile("sent at (-?[0-9]+)");

    @Test
    void delayOfAStreamedChunk() throws Exception {
        // A Vert.x of its own, so that the model and the gateway share no thread.
        Vertx elsewhere = Vertx.vertx();
        int direct = elsewhere
                .createHttpServer()
                .requestHandler(request -> stream(elsewhere, request.response().setChunked(true), CHUNKS))
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        meter = new MeterProcess(socket.getParent());
        upstream = "http://127.0.0.1:" + direct;
        openGateway();
        int forwarded = freePort();
        String listen = "TCP-LISTEN:" + forwarded + ",bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=128";
        Process socat = new ProcessBuilder("socat", "-b", "131072", listen, "UNIX-CONNECT:" + socket).start();
        try {
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .until(() -> !delays(forwarded).isEmpty());
            List<Double> without = new ArrayList<>();
            List<Double> with = new ArrayList<>();
            for (int round = 0; round < ROUNDS; round++) {
                without.addAll(delays(direct));
                with.addAll(delays(forwarded));
            }
            assertThat(with).hasSize(ROUNDS * CHUNKS).hasSameSizeAs(without);
            double added = -report("direct", without) + report("through Coppice", with);
            System.out.printf(Locale.ROOT, "added at the median: %.3f ms (target: under 2 ms)%n", added);
        } finally {
            socat.destroy();
            elsewhere.close().await();
        }
    }

    private static void stream(Vertx on, HttpServerResponse response, int left) {
        if (left == 0) {
            response.end();
        } else {
            response.write(EVENT.formatted(System.nanoTime()));
            on.setTimer(2, ignored -> stream(on, response, left - 1));
        }
    }

    private static int freePort() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, FakeNetwork.address("127.0.0.1"))) {
            return probe.getLocalPort();
        }
    }

    private static List<Double> delays(int port) throws IOException {
        try (Socket client = new Socket("127.0.0.1", port)) {
            // HTTP/1.0 has no chunks, whose framing could split a line.
            client.getOutputStream().write("POST /v1/messages HTTP/1.0\r\nHost: m\r\n\r\n".getBytes(UTF_8));
            BufferedReader lines = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
            return lines.lines()
                    .map(SENT_AT::matcher)
                    .filter(Matcher::find)
                    .map(sent -> (System.nanoTime() - Long.parseLong(sent.group(1))) / 1e6)
                    .toList();
        }
    }

    /** Prints a row, and returns its median. */
    private static double report(String name, List<Double> delays) {
        List<Double> sorted = delays.stream().sorted().toList();
        double median = sorted.get(sorted.size() / 2);
        System.out.printf(
                Locale.ROOT,
                "%-18s median %.3f ms, p90 %.3f ms, p99 %.3f ms%n",
                name,
                median,
                sorted.get(sorted.size() * 9 / 10),
                sorted.get(sorted.size() * 99 / 100));
        return median;
    }
}
