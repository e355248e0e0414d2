package dev.coppice.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A command that was started. Its output goes to files, so that it never blocks on a full pipe. */
public final class Running {
    private final List<String> command;
    private final Process process;
    private final Path out;
    private final Path err;

    Running(ProcessBuilder builder, byte[] stdin) {
        command = builder.command();
        try {
            Path folder = Files.createTempDirectory(Product.scratch(), "output");
            out = folder.resolve("out");
            err = folder.resolve("err");
            process = builder.redirectInput(
                            Files.write(folder.resolve("in"), stdin).toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a program as the tests' own user, and requires success. */
    static String host(String... command) {
        return new Running(new ProcessBuilder(command), new byte[0])
                .finish()
                .ok()
                .out();
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    public String out() {
        return read(out);
    }

    public String err() {
        return read(err);
    }

    /** Sends a signal such as {@code INT}. */
    public void signal(String name) {
        host("sh", "-c", "kill -s \"$0\" \"$1\"", name, String.valueOf(process.pid()));
    }

    public Result finish() {
        try {
            if (!process.waitFor(Waiting.TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                process.destroyForcibly();
                throw new AssertionError(command + " did not end\nstdout: " + out() + "\nstderr: " + err());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError(e);
        }
        return new Result(command, process.exitValue(), out(), err());
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
