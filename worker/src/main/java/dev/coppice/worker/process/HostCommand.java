package dev.coppice.worker.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.worker.threads.DaemonThreads;
import dev.coppice.worker.threads.IoSupplier;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a trusted program on the host, with a time limit and exactly the environment given. */
public final class HostCommand {
    private static final ExecutorService READERS = Executors.newCachedThreadPool(DaemonThreads.named("coppice-pipe"));
    private static final int LONGEST_ERRORS = 8192;
    private static final Duration GRACE = Duration.ofSeconds(5);
    private static final boolean DETACHED =
            ProcessSessionIds.of(ProcessHandle.current().pid()).isDetached();

    private HostCommand() {}

    /** What a finished program left. */
    public record Result<T>(int exitCode, T output, String errors) {
        public boolean succeeded() {
            return exitCode == 0;
        }
    }

    /** Consumes a program's standard output to its end. */
    @FunctionalInterface
    public interface Reader<T> {
        T read(InputStream output) throws IOException;
    }

    public static Result<String> run(List<String> command, Map<String, String> environment, Duration limit)
            throws IOException {
        return run(command, environment, limit, null, HostCommand::text);
    }

    /** For a program that the caller follows itself: it starts in /, has exactly this environment, and its errors are dropped. */
    public static ProcessBuilder builder(List<String> command, Map<String, String> environment) {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(new File("/")).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().clear();
        builder.environment().putAll(environment);
        return builder;
    }

    /** Starts blocking work on another thread, and returns how to wait for it. */
    public static <T> IoSupplier<T> inBackground(IoSupplier<T> work) {
        Future<T> answer = READERS.submit(work::get);
        return () -> {
            try {
                return answer.get();
            } catch (ExecutionException e) {
                throw new IOException(requireNonNullElse(e.getCause(), e).getMessage(), e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IOException(e);
            }
        };
    }

    public static String text(InputStream output) throws IOException {
        return new String(output.readAllBytes(), UTF_8);
    }

    public static <T> Result<T> run(
            List<String> command,
            Map<String, String> environment,
            Duration limit,
            @Nullable Path input,
            Reader<T> reader)
            throws IOException {

        File from = input == null ? new File("/dev/null") : input.toFile();
        return finish(command, start(command, environment, ProcessBuilder.Redirect.from(from)), limit, reader);
    }

    /** {@code input} must fit a pipe, which holds 4 KiB at the least. */
    public static Result<String> feed(
            List<String> command, Map<String, String> environment, Duration limit, byte[] input) throws IOException {
        Process process = start(command, environment, ProcessBuilder.Redirect.PIPE);
        try (OutputStream in = process.getOutputStream()) {
            in.write(input);
        } catch (IOException endedEarly) {
            // Its exit code and errors say why.
        }
        return finish(command, process, limit, HostCommand::text);
    }

    private static Process start(List<String> command, Map<String, String> environment, ProcessBuilder.Redirect input)
            throws IOException {
        return builder(inOwnSession(command, environment), environment)
                .redirectInput(input)
                .redirectError(ProcessBuilder.Redirect.PIPE)
                .start();
    }

    private static <T> Result<T> finish(List<String> command, Process process, Duration limit, Reader<T> reader)
            throws IOException {
        try {
            Future<T> output = READERS.submit(() -> reader.read(process.getInputStream()));
            Future<String> errors = READERS.submit(() -> firstErrors(process.getErrorStream()));
            T value = output.get(limit.toMillis(), TimeUnit.MILLISECONDS);
            String said = errors.get(limit.toMillis(), TimeUnit.MILLISECONDS);
            return new Result<>(process.waitFor(), value, said);
        } catch (TimeoutException e) {
            throw new IOException(command.get(0) + " did not finish in " + limit.toSeconds() + " s", e);
        } catch (ExecutionException e) {
            throw new IOException("cannot read from " + command.get(0), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while running " + command.get(0), e);
        } finally {
            end(process);
        }
    }

    /** TERM comes first, on which git removes its lock files. */
    private static void end(Process process) {
        if (process.isAlive()) {
            List<ProcessHandle> all = Stream.concat(Stream.of(process.toHandle()), process.descendants())
                    .toList();
            all.forEach(ProcessHandle::destroy);
            // Unlike a wait, this goes on in a thread that has been interrupted.
            process.onExit()
                    .completeOnTimeout(process, GRACE.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            all.forEach(ProcessHandle::destroyForcibly);
        }
        process.destroyForcibly();
    }

    /** In a session of its own, Ctrl-C cannot fail a program halfway. A server in the background needs none. */
    private static List<String> inOwnSession(List<String> command, Map<String, String> environment) {
        Optional<Path> program =
                DETACHED ? ProgramFinder.find(command.get(0), environment.getOrDefault("PATH", "")) : Optional.empty();
        Stream<String> start = program.map(found -> Stream.of(found.toString()))
                .orElseGet(() -> Stream.of("setsid", "-w", command.get(0)));
        return Stream.concat(start, command.stream().skip(1)).toList();
    }

    private static String firstErrors(InputStream errors) throws IOException {
        String start = new String(errors.readNBytes(LONGEST_ERRORS), UTF_8);
        errors.transferTo(OutputStream.nullOutputStream());
        return start.strip();
    }
}
