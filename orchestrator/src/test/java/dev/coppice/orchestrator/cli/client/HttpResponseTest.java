package dev.coppice.orchestrator.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.orchestrator.error.Refusal;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpResponseTest {
    private static final String OK = "HTTP/1.1 200 OK\r\n";

    private static HttpResponse read(String response) throws IOException {
        return HttpResponse.read(new ByteArrayInputStream(response.getBytes(UTF_8)), null);
    }

    @Test
    void readsSizedAndChunkedBodies() throws IOException {
        assertThat(read(OK + "Content-Length: 3\r\n\r\n木").text()).isEqualTo("木");
        assertThat(read(OK + "transfer-encoding: chunked\r\n\r\na\r\n01234\r\n789\r\n1\r\nx\r\n0\r\n\r\n")
                        .text())
                .isEqualTo("01234\r\n789x");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "Content-Length: 9\r\n\r\nhalf", "Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"})
    void anAnswerThatWasCutShortFails(String rest) {
        assertThatThrownBy(() -> read(OK + rest)).isInstanceOf(EOFException.class);
    }

    @ParameterizedTest
    @CsvSource({"400, 2", "404, 2", "413, 2", "500, 3", "503, 3"})
    void aFailureBecomesItsExitCode(int status, int exitCode) {
        assertThatThrownBy(() -> read("HTTP/1.1 " + status
                                + " No\r\nContent-Type: application/json\r\n\r\n{\"error\": \"cause; fix\"}")
                        .orRefuse())
                .hasMessage("cause; fix")
                .isInstanceOfSatisfying(
                        Refusal.class,
                        refusal -> assertThat(refusal.kind().exitCode()).isEqualTo(exitCode));
    }
}
