package dev.coppice.e2e.fleet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLServerSocket;

/** Carries connections from one loopback port to another, until the test cuts it. */
final class Relay implements AutoCloseable {
    private final ServerSocket door;
    private final int target;
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();
    private final AtomicLong returned = new AtomicLong();
    private volatile boolean cut;

    Relay(int target) throws IOException {
        this(new ServerSocket(0, 200, InetAddress.getLoopbackAddress()), target);
    }

    private Relay(ServerSocket door, int target) {
        this.door = door;
        this.target = target;
        background(this::accept);
    }

    /** Ends TLS in front of a gRPC server that has none. */
    static Relay withTls(int target, Path pkcs12) throws IOException, GeneralSecurityException {
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(pkcs12.toFile(), "made-up".toCharArray()), "made-up".toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        SSLServerSocket door = (SSLServerSocket)
                context.getServerSocketFactory().createServerSocket(0, 200, InetAddress.getLoopbackAddress());
        SSLParameters parameters = door.getSSLParameters();
        parameters.setApplicationProtocols(new String[] {"h2"});
        door.setSSLParameters(parameters);
        return new Relay(door, target);
    }

    String address() {
        return "127.0.0.1:" + door.getLocalPort();
    }

    /** How much has come back from the target. */
    long returnedBytes() {
        return returned.get();
    }

    void cut() {
        cut = true;
        open.forEach(Relay::drop);
    }

    void mend() {
        cut = false;
    }

    private void accept() {
        while (!door.isClosed()) {
            try {
                Socket near = door.accept();
                background(() -> connect(near));
            } catch (IOException closed) {
                return;
            }
        }
    }

    private void connect(Socket near) {
        open.add(near);
        try (near;
                Socket far = new Socket(InetAddress.getLoopbackAddress(), target)) {
            near.setTcpNoDelay(true);
            far.setTcpNoDelay(true);
            if (!cut) {
                background(() -> carry(near, far, new AtomicLong()));
                carry(far, near, returned);
            }
        } catch (IOException targetIsDown) {
            drop(near);
        }
        open.remove(near);
    }

    private static void carry(Socket from, Socket to, AtomicLong count) {
        byte[] buffer = new byte[1 << 16];
        try (to) {
            for (int read = from.getInputStream().read(buffer);
                    read >= 0;
                    read = from.getInputStream().read(buffer)) {
                count.addAndGet(read);
                to.getOutputStream().write(buffer, 0, read);
            }
        } catch (IOException ended) {
            drop(from);
        }
    }

    private static void drop(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void background(Runnable work) {
        Thread thread = new Thread(work, "relay");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        door.close();
        cut();
    }
}
