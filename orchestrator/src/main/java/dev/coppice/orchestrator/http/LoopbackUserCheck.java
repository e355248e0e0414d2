package dev.coppice.orchestrator.http;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Tells whose program is at the other end of a loopback connection, from the kernel's table of sockets. Blocks. */
final class LoopbackUserCheck {
    private static final List<Path> TABLES = List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"));
    private static final int UID_COLUMN = 7;

    private LoopbackUserCheck() {}

    /** Root does not count: it can read the token, and runs port forwarders such as that of WSL. */
    static boolean isAnotherUser(int peerPort, int ownPort) throws IOException {
        long own = Integer.toUnsignedLong((Integer) Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
        for (Path table : TABLES) {
            try (Stream<String> rows = Files.exists(table) ? Files.lines(table) : Stream.empty()) {
                if (owners(rows, peerPort, ownPort).anyMatch(uid -> uid != 0 && uid != own)) {
                    return true;
                }
            }
        }
        return false;
    }

    static Stream<Long> owners(Stream<String> rows, int peerPort, int ownPort) {
        String from = ":%04X".formatted(peerPort);
        String to = ":%04X".formatted(ownPort);
        return rows.map(row -> row.strip().split(" +"))
                .filter(columns -> columns[1].endsWith(from) && columns[2].endsWith(to))
                .map(columns -> Long.valueOf(columns[UID_COLUMN]));
    }
}
