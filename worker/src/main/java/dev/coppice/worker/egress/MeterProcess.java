package dev.coppice.worker.egress;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.SocketPath;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.threads.DaemonThreads;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the meter as a process of its own, which outlives a crash of this one. All gateways of a server share it. */
public final class MeterProcess implements MeterProcessHandle {
    private static final Logger LOG = LoggerFactory.getLogger(MeterProcess.class);

    /** These may name a trust store. */
    private static final List<String> JAVA_VARIABLES =
            List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private final Path folder;

    // The fields below belong to this thread.
    private final Executor thread = Executors.newSingleThreadExecutor(DaemonThreads.named("coppice-meter"));
    private @Nullable Running running;
    private int users;

    private record Running(Process process, Path socket, SocketPath name) {}

    /** Its sockets lie below {@code parent}, where no sandbox may see them. */
    public MeterProcess(Path parent) {
        this.folder = parent.resolve("meter");
    }

    @Override
    public void retain() {
        thread.execute(() -> {
            users++;
            try {
                // While the agent starts, so that its first call need not wait.
                ensureRunning();
            } catch (UncheckedIOException e) {
                LOG.warn("{}", e.getMessage());
            }
        });
    }

    @Override
    public void release() {
        thread.execute(() -> {
            if (--users == 0) {
                stop();
            }
        });
    }

    @Override
    public CompletionStage<Path> socket() {
        return CompletableFuture.supplyAsync(this::ensureRunning, thread);
    }

    private Path ensureRunning() {
        if (users == 0) {
            throw new IllegalStateException("the model gateway has closed");
        }
        if (running != null && running.process().isAlive()) {
            return running.name().path();
        }
        stop();
        try {
            // A name of its own, since an earlier server's meter may still run.
            Path socket = FileTrees.createPrivate(folder)
                    .resolve(Integer.toHexString(ThreadLocalRandom.current().nextInt()));
            SocketPath name = SocketPath.of(socket);
            Process process = HostCommand.builder(command(name.path()), environment())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            running = new Running(process, socket, name);
            if (process.inputReader().lines().noneMatch(MeterMain.READY::equals)) {
                throw new IOException("it exited; see the server's log");
            }
            return name.path();
        } catch (IOException e) {
            stop();
            throw new UncheckedIOException(new IOException("cannot start Coppice's meter: " + e.getMessage()));
        }
    }

    private void stop() {
        Running old = running;
        running = null;
        if (old == null) {
            return;
        }
        SocketPath name = old.name();
        try (name;
                OutputStream input = old.process().getOutputStream()) {
            Files.deleteIfExists(old.socket());
            input.write(MeterMain.RELEASED);
        } catch (IOException e) {
            LOG.debug("the meter has ended already", e);
        }
    }

    /** This process's own Java, options and classes. In a session of its own, Ctrl-C cannot end it. */
    private static List<String> command(Path socket) {
        List<String> command = new ArrayList<>(List.of("setsid", "-w", System.getProperty("java.home") + "/bin/java"));
        Stream.of(ProcessHandle.current().info().arguments().orElse(new String[0]))
                .takeWhile(option -> !option.equals("-jar") && !option.equals("-cp"))
                .filter(option -> option.startsWith("-X") || option.startsWith("-D"))
                .forEach(command::add);
        String classes = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
        command.addAll(List.of("-cp", classes, MeterMain.class.getName(), socket.toString()));
        return command;
    }

    private static Map<String, String> environment() {
        Map<String, String> variables = new HashMap<>(System.getenv());
        variables.keySet().retainAll(JAVA_VARIABLES);
        variables.putAll(Map.of("PATH", ProgramFinder.SYSTEM_PATH, "LC_ALL", "C.UTF-8", "MALLOC_ARENA_MAX", "2"));
        return variables;
    }
}
