package dev.coppice.orchestrator.config.command;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.coppice.worker.threads.DaemonThreads;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** Runs a command from the user's own configuration on the host, in their home and under a time limit. */
public final class ConfiguredCommandRunner {
    public static final int MOST_OUTPUT_BYTES = 64 * 1024;

    /** A child left in the background may hold the pipes open for ever. */
    private static final Duration LAST_OUTPUT_WAIT = Duration.ofSeconds(2);

    /** The exit code, and the start of each stream. */
    public static final class Result {
        private final int exitCode;
        private final ByteArrayOutputStream output;
        private final ByteArrayOutputStream errors;

        private Result(int exitCode, ByteArrayOutputStream output, ByteArrayOutputStream errors) {
            this.exitCode = exitCode;
            this.output = output;
            this.errors = errors;
        }

        public int exitCode() {
            return exitCode;
        }

        public byte[] output() {
            return output.toByteArray();
        }

        public byte[] errors() {
            return errors.toByteArray();
        }
    }

    private interface Copy {
        void run() throws IOException;
    }

    private ConfiguredCommandRunner() {}

    /**
     * Blocks until {@code sh -c script} ends. At the limit or on an interrupt, it is killed with its children.
     */
    public static Result run(String script, Map<String, String> environment, byte[] input, Duration limit)
            throws IOException, InterruptedException, TimeoutException {
        // timeout gives the command a process group, and still ends it if this JVM dies first.
        List<String> command =
                List.of("timeout", "-s", "KILL", Long.toString(limit.toSeconds() + 10), "/bin/sh", "-c", script);
        File home = new File(environment.getOrDefault("HOME", "/"));
        ProcessBuilder builder = new ProcessBuilder(command).directory(home.isDirectory() ? home : new File("/"));
        builder.environment().clear();
        builder.environment().putAll(environment);
        Process process = builder.start();

        ByteArrayOutputStream output = new ByteArrayOutputStream();
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        List<Thread> readers = List.of(
                inBackground(() -> keepStart(process.getInputStream(), output)),
                inBackground(() -> keepStart(process.getErrorStream(), errors)));
        inBackground(() -> {
            try (OutputStream stdin = process.getOutputStream()) {
                stdin.write(input);
            }
        });
        try {
            if (!process.waitFor(limit.toMillis(), MILLISECONDS)) {
                throw new TimeoutException();
            }
        } finally {
            if (process.isAlive()) {
                kill(process);
            }
        }
        for (Thread reader : readers) {
            reader.join(LAST_OUTPUT_WAIT.toMillis());
        }
        return new Result(process.exitValue(), output, errors);
    }

    /** The group holds orphans; the tree holds children that left the group. */
    private static void kill(Process process) throws IOException {
        List<ProcessHandle> tree = process.descendants().toList();
        try {
            new ProcessBuilder("/bin/sh", "-c", "kill -KILL -" + process.pid())
                    .start()
                    .onExit()
                    .join();
        } finally {
            tree.forEach(ProcessHandle::destroyForcibly);
            process.toHandle().destroyForcibly();
        }
    }

    private static void keepStart(InputStream stream, ByteArrayOutputStream kept) throws IOException {
        try (stream) {
            byte[] chunk = new byte[8192];
            for (int count = stream.read(chunk); count >= 0; count = stream.read(chunk)) {
                kept.write(chunk, 0, Math.min(count, MOST_OUTPUT_BYTES - kept.size()));
            }
        }
    }

    private static Thread inBackground(Copy copy) {
        return DaemonThreads.start("host-command-pipe", () -> {
            try {
                copy.run();
            } catch (IOException closedPipe) {
                // A command need not read its input; its exit code says how it went.
            }
        });
    }
}
