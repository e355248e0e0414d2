package dev.coppice.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Optional;

/** Asks a running server what a command would ask it, without the cost of starting a JVM. */
record ApiSocket(Path data) {
    /** For a request without a body. Empty unless a server listens and agrees. */
    Optional<JsonNode> ask(String method, String route) {
        String request = method + " /api/v1" + route + " HTTP/1.0\r\nHost: localhost\r\n\r\n";
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(data.resolve("run/api.sock")))) {
            channel.write(UTF_8.encode(request));
            String answer = new String(Channels.newInputStream(channel).readAllBytes(), UTF_8);
            return answer.startsWith("HTTP/1.0 200")
                    ? Optional.of(Json.parse(answer.substring(answer.indexOf("\r\n\r\n"))))
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
