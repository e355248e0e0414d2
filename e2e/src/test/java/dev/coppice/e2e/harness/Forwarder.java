package dev.coppice.e2e.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ServerSocketFactory;

/** Passes connections from a free loopback port on to another, as an SSH tunnel or a TLS proxy does. */
public final class Forwarder implements AutoCloseable {
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ServerSocket server;

    public Forwarder(ServerSocketFactory sockets, int target) throws IOException {
        server = sockets.createServerSocket(0, 0, InetAddress.getLoopbackAddress());
        threads.submit(() -> {
            while (true) {
                Socket near = server.accept();
                Socket far = new Socket(InetAddress.getLoopbackAddress(), target);
                threads.submit(() -> copy(near, far));
                threads.submit(() -> copy(far, near));
            }
        });
    }

    private static long copy(Socket from, Socket to) throws IOException {
        try (to) {
            return from.getInputStream().transferTo(to.getOutputStream());
        }
    }

    public int port() {
        return server.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        server.close();
        threads.shutdown();
    }
}
