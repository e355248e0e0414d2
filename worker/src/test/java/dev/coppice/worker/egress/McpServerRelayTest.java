package dev.coppice.worker.egress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.spec.RemoteMcpOrHookEndpoint;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class McpServerRelayTest extends EgressFixture {
    private static final String[] AS_AGENT = {
        RemoteMcpOrHookEndpoint.HEADER + ": hub", "Authorization: Bearer " + PLACEHOLDER
    };

    @BeforeEach
    void nameTheServer() throws IOException {
        servers.put(
                "hub",
                new RemoteMcpOrHookEndpoint(
                        URI.create("http://site.test/mcp/sse?team=1"),
                        Map.of("Authorization", "Bearer made-up-token")));
        openGateway();
    }

    @Test
    void addsTheHeadersOnlyAtTheServersOwnAddressAndItsPathForMessages() throws IOException {
        assertThat(ask("GET " + RemoteMcpOrHookEndpoint.PATH, AS_AGENT).body()).isEqualTo("hello");
        assertThat(ask("POST /mcp/messages?session=7", AS_AGENT).body()).isEqualTo("hello");
        assertThat(ask("GET /admin", AS_AGENT).body()).contains("Only the server's own address");
        assertThat(ask("GET " + RemoteMcpOrHookEndpoint.PATH, RemoteMcpOrHookEndpoint.HEADER + ": hub")
                        .body())
                .contains("no such server");

        assertThat(seen).extracting(Seen::uri).containsExactly("/mcp/sse?team=1", "/mcp/messages?session=7");
        assertThat(seen).allMatch(request -> request.header("authorization").equals("Bearer made-up-token"));
    }

    @Test
    void masksTheTokenInAnError() throws IOException {
        answerWith(request -> request.response().setStatusCode(401).end("bad " + request.getHeader("authorization")));

        assertThat(ask("GET " + RemoteMcpOrHookEndpoint.PATH, AS_AGENT).body()).isEqualTo("bad Bearer [hidden]");
    }
}
