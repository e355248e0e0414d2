package dev.coppice.orchestrator.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.error.Refusal;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A server's pipe to {@code supervise-server.sh}, which keeps values in its memory for the next server. Every call may block. */
public final class SupervisorPipe {
    /** The variables of the command that started the first server. */
    public static final String ENVIRONMENT = "environment";

    private static final Logger LOG = LoggerFactory.getLogger(SupervisorPipe.class);

    private final Map<String, String> kept;
    private final OutputStream pipe;
    private final boolean onDemand;

    /** {@code input} is what the supervisor has kept. */
    public SupervisorPipe(String input, OutputStream pipe, boolean onDemand) {
        this.kept = new HashMap<>();
        input.lines()
                .map(entry -> entry.split(" ", 2))
                .filter(parts -> parts.length == 2)
                .forEach(parts -> kept.put(parts[0], parts[1]));
        this.pipe = pipe;
        this.onDemand = onDemand;
    }

    /** For a server in the foreground. */
    public static SupervisorPipe none() {
        return new SupervisorPipe("", OutputStream.nullOutputStream(), false);
    }

    public static SupervisorPipe connect() throws IOException {
        Path pipe = Path.of("/proc/self/fd/3");
        // With no supervisor, that descriptor is one of the JVM's own files.
        if (!Files.readSymbolicLink(pipe).toString().startsWith("pipe:")) {
            throw Refusal.badInput("Coppice was upgraded while this command ran; run it again");
        }
        return new SupervisorPipe(
                new String(System.in.readAllBytes(), UTF_8), new FileOutputStream(pipe.toFile()), true);
    }

    /** Whether some command started the server in passing, whose keys are then not for every task. */
    public boolean onDemand() {
        return onDemand;
    }

    public synchronized Set<String> names() {
        return Set.copyOf(kept.keySet());
    }

    public synchronized <T> Optional<T> kept(String name, Class<T> type) {
        return Optional.ofNullable(kept.get(name)).map(json -> Json.read(json, type));
    }

    /** Null forgets it. A name has no space in it. */
    public synchronized void keep(String name, @Nullable Object value) {
        String json = value == null ? null : Json.write(value);
        if (onDemand && !Objects.equals(kept.get(name), json)) {
            kept.compute(name, (same, old) -> json);
            send(json == null ? name : name + " " + json);
        }
    }

    /** From now on a failure is a crash, and no longer a start that some command reports. */
    public void ready() {
        send("ready");
    }

    /** Work has got done, so the crashes so far were no loop. */
    public void progressed() {
        send("progress");
    }

    /** How the servers crashed, if this process is only to say that none follows. */
    public Optional<String> gaveUp() {
        return kept("gave-up", String.class);
    }

    private synchronized void send(String text) {
        try {
            pipe.write((text + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            LOG.debug("the supervisor has gone", e);
        }
    }
}
