package dev.coppice.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.Socket;
import java.util.Scanner;

/** A request to the product on loopback that announces a body, and sends none of it. */
public record Oversized(int port, String token, long length) {
    /** Returns the answer up to the pattern {@code last}. */
    public String send(String methodAndPath, String last, String... headers) throws IOException {
        String request = methodAndPath + " HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer " + token
                + "\r\nContent-Length: " + length + "\r\n" + String.join("\r\n", headers);
        try (Socket socket = new Socket("127.0.0.1", port)) {
            socket.setSoTimeout((int) Waiting.TIMEOUT.toMillis());
            socket.getOutputStream().write((request.strip() + "\r\n\r\n").getBytes(UTF_8));
            return new Scanner(socket.getInputStream(), UTF_8)
                    .useDelimiter(last)
                    .next();
        }
    }
}
