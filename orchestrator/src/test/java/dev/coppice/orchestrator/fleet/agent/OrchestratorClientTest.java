package dev.coppice.orchestrator.fleet.agent;

import static org.assertj.core.api.Assertions.assertThatIOException;

import io.vertx.core.Vertx;
import java.net.URI;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OrchestratorClientTest {
    private final Vertx vertx = Vertx.vertx();

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @ParameterizedTest
    @CsvSource({"200, <html>Back soon</html>", "200, ''", "404, <html>Not found</html>", "404, '{\"error\":{}}'"})
    void aProxysAnswerIsWorthAnotherTry(int status, String body) {
        int port = vertx.createHttpServer()
                .requestHandler(
                        request -> request.response().setStatusCode(status).end(body))
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        OrchestratorClient client =
                new OrchestratorClient(URI.create("http://127.0.0.1:" + port), "token", "instance", null);

        assertThatIOException().isThrownBy(() -> client.claim("job")).isNotInstanceOf(OrchestratorClient.Refused.class);
    }
}
