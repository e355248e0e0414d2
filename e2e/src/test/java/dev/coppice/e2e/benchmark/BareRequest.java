package dev.coppice.e2e.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;

/** Asks the socket in its argument for the tasks, and prints the answer as it comes. */
final class BareRequest {
    private static final String REQUEST =
            "GET /api/v1/tasks?limit=30 HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";

    private BareRequest() {}

    public static void main(String[] arguments) throws IOException {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(arguments[0]))) {
            channel.write(ByteBuffer.wrap(REQUEST.getBytes(UTF_8)));
            Channels.newInputStream(channel).transferTo(System.out);
        }
    }
}
