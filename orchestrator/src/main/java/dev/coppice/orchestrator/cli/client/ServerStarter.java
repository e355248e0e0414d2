package dev.coppice.orchestrator.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.api.ShellVariablesRequest;
import dev.coppice.orchestrator.cli.render.Terminal;
import dev.coppice.orchestrator.cli.render.TerminalFormat;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.install.ServerSupervisorControl;
import dev.coppice.orchestrator.install.SupervisorPipe;
import dev.coppice.worker.process.ProcessSessionIds;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Starts the background server under its supervisor, one command at a time. */
public final class ServerStarter {
    /** The exit code of a background server that found another one in its place. */
    public static final int ALREADY_RUNNING = 75;

    private static final Duration START_TIMEOUT = Duration.ofMinutes(2);
    private static final List<String> JVM_FLAGS = List.of(
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-XX:+ExitOnOutOfMemoryError",
            "-Xms16m",
            "-Xmx512m",
            "-Xss512k",
            // The young generation is always resident in full.
            "-XX:NewRatio=6",
            // Java 17 would make and compile a class for each field that Jackson reads or writes.
            "-Dsun.reflect.inflationThreshold=" + Integer.MAX_VALUE,
            // Java 24 and later would warn of Netty's and Protobuf's use of it.
            "-Dsun.misc.unsafe.memory.access=allow",
            // Only here, since a terminal needs no times and systemd's journal has its own.
            "-Dorg.slf4j.simpleLogger.showDateTime=true",
            "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ssXXX",
            "-Dfile.encoding=UTF-8");

    private final CoppiceFolders folders;
    private final ServerSupervisorControl supervisor;
    private final Map<String, String> environment;

    ServerStarter(CoppiceFolders folders, Map<String, String> environment) {
        this.folders = folders;
        this.supervisor = new ServerSupervisorControl(folders);
        this.environment = environment;
    }

    /** Returns once {@code probe} finds a server, whoever started it. */
    ServerInfo start(Supplier<Optional<ServerInfo>> probe) {
        try {
            Files.createDirectories(
                    folders.run(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            openPrivate(folders.serverLog()).close();
            // A file lock makes other processes wait, but fails for another thread of this one.
            synchronized (ServerStarter.class) {
                try (FileChannel lockFile = openPrivate(folders.run().resolve("start.lock"))) {
                    lockFile.lock();
                    Optional<ServerInfo> started = awaitRestart(probe);
                    return started.isPresent() ? started.get() : spawnUntilReady(probe);
                }
            }
        } catch (IOException e) {
            throw Refusal.unavailable("cannot start the server in " + folders.data() + " (" + TerminalFormat.cause(e)
                    + "); make that folder writable, or set COPPICE_HOME to another");
        }
    }

    /** A supervisor's next server has the keys of the one that crashed, which a new one would lack. */
    private Optional<ServerInfo> awaitRestart(Supplier<Optional<ServerInfo>> probe) throws IOException {
        long began = System.nanoTime();
        Optional<ServerInfo> found = probe.get();
        while (found.isEmpty() && supervisor.running().isPresent()) {
            if (System.nanoTime() - began > START_TIMEOUT.toNanos()) {
                throw timeout();
            }
            supervisor.hurry();
            PollDelay.millis(50);
            found = probe.get();
        }
        return found;
    }

    private Refusal timeout() {
        return Refusal.unavailable("the server did not answer within " + START_TIMEOUT.toMinutes() + " minutes; see "
                + folders.serverLog());
    }

    private static FileChannel openPrivate(Path file) throws IOException {
        return FileChannel.open(
                file,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }

    private ServerInfo spawnUntilReady(Supplier<Optional<ServerInfo>> probe) throws IOException {
        long began = System.nanoTime();
        long logStart = folders.serverLog().toFile().length();
        Process server = spawn();
        while (System.nanoTime() - began < START_TIMEOUT.toNanos()) {
            Optional<ServerInfo> info = probe.get();
            if (info.isPresent()) {
                if (ProcessSessionIds.of(info.get().pid()).parent() != server.pid()
                        && Files.exists(Path.of("/proc/" + info.get().pid()))) {
                    server.destroy();
                }
                return info.get();
            }
            if (server.isAlive()) {
                PollDelay.millis(20);
            } else if (server.exitValue() == ALREADY_RUNNING || server.exitValue() == 0) {
                // Another server is on its way up or down.
                PollDelay.millis(200);
                server = spawn();
            } else {
                throw failure(server.exitValue(), logStart);
            }
        }
        server.destroy();
        throw timeout();
    }

    private Process spawn() throws IOException {
        folders.requireRoomToStart();
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(JVM_FLAGS);
        // `coppice mcp` has further jars, which the server does not need.
        Path jar =
                Path.of(System.getProperty("java.class.path").split(":", 2)[0]).toAbsolutePath();
        if (Files.exists(jar.resolveSibling("server.jsa"))) {
            command.add("-XX:SharedArchiveFile=" + jar.resolveSibling("server.jsa"));
        }
        command.addAll(List.of("-jar", jar.toString(), "serve", "--background"));
        ProcessBuilder builder = supervisor
                .builder(command)
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(folders.serverLog().toFile()));
        // The user's variables go through stdin, so that no key shows in the server's /proc/PID/environ.
        builder.environment().clear();
        builder.environment().put("LC_ALL", "C.UTF-8");
        // The daily cap ends at the user's midnight, and notices name the user's times.
        Optional.ofNullable(environment.get("TZ"))
                .ifPresent(zone -> builder.environment().put("TZ", zone));
        // glibc would keep freed memory in up to eight pools for each core.
        builder.environment().put("MALLOC_ARENA_MAX", "2");
        Process server = builder.start();
        supervisor.started(server);
        try (OutputStream stdin = server.getOutputStream()) {
            stdin.write((SupervisorPipe.ENVIRONMENT + " " + Json.write(new ShellVariablesRequest(environment)) + "\n")
                    .getBytes(UTF_8));
        } catch (IOException e) {
            // It has died already, and its log says why.
            server.destroy();
        }
        return server;
    }

    private Refusal failure(int exitCode, long logStart) throws IOException {
        folders.requireRoomToStart();
        String prefix = Terminal.errorLine("");
        try (InputStream log = Files.newInputStream(folders.serverLog())) {
            log.skipNBytes(Math.min(logStart, Files.size(folders.serverLog())));
            String message = new String(log.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith(prefix))
                    .map(line -> line.substring(prefix.length()))
                    .reduce((earlier, later) -> later)
                    .orElse("the server exited with code " + exitCode + " as it started; see " + folders.serverLog());
            return exitCode == Refusal.Kind.BAD_INPUT.exitCode()
                    ? Refusal.badInput(message)
                    : Refusal.unavailable(message);
        }
    }
}
