package dev.coppice.worker.terminal;

import dev.coppice.worker.image.SandboxRootSystem;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.process.HostCommand;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Joins a sandboxed command to this process's standard streams. The sandbox gets only pipes and a terminal of its own: given a file, it could open it again for writing. */
public final class SandboxConsole implements AutoCloseable {
    private final TerminalAttachScript script;
    private final SandboxHostPrograms machine;
    private final boolean onTerminal = Pseudoterminal.isPossible();
    private final Map<Path, Thread> readers = new HashMap<>();
    private @Nullable Pseudoterminal terminal;

    /** Consumes what the sandbox writes to a pipe. */
    @FunctionalInterface
    public interface Listener {
        void read(InputStream pipe) throws IOException;
    }

    public SandboxConsole(Path turnFiles, SandboxHostPrograms machine) throws IOException {
        this.script = TerminalAttachScript.write(turnFiles);
        this.machine = machine;
    }

    public boolean onTerminal() {
        return onTerminal;
    }

    /** The command inside that runs {@code command} on this console. */
    public List<String> around(SandboxRootSystem system, List<String> command) {
        return script.around(system, onTerminal, command);
    }

    /** What bubblewrap needs for it. */
    public List<String> options() {
        return onTerminal ? TerminalAttachScript.options(script.folder()) : List.of();
    }

    public static Path inside(String pipe) {
        return TerminalAttachScript.INSIDE.resolve(pipe);
    }

    public void open() throws IOException {
        if (!onTerminal || !Pseudoterminal.isTerminal(2)) {
            listen("err", pipe -> StreamCopier.copy(pipe, new FileOutputStream(FileDescriptor.err)));
        }
        if (onTerminal) {
            terminal = new Pseudoterminal(script.folder(), machine);
            return;
        }
        listen("out", pipe -> StreamCopier.copy(pipe, new FileOutputStream(FileDescriptor.out)));
        Path input = makePipe("in");
        StreamCopier.start(() -> {
            try (OutputStream pipe = Files.newOutputStream(input, StandardOpenOption.WRITE)) {
                StreamCopier.copy(new FileInputStream(FileDescriptor.in), pipe);
            }
        });
    }

    /** Makes the pipe that appears at {@link #inside}. */
    public void listen(String name, Listener listener) throws IOException {
        Path path = makePipe(name);
        readers.put(path, StreamCopier.start(() -> {
            try (InputStream pipe = new FileInputStream(path.toFile())) {
                listener.read(pipe);
            }
        }));
    }

    /** Call it once the sandbox has ended. Returns when all its output has been passed on. */
    @Override
    public void close() throws IOException {
        if (terminal != null) {
            terminal.close();
        }
        try {
            for (Map.Entry<Path, Thread> reader : readers.entrySet()) {
                while (reader.getValue().isAlive()) {
                    // Frees a reader whose pipe the sandbox never opened.
                    new RandomAccessFile(reader.getKey().toFile(), "rw").close();
                    reader.getValue().join(20);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Path makePipe(String name) throws IOException {
        Path path = script.folder().resolve(name);
        HostCommand.Result<String> made = machine.runTool("mkfifo", "-m", "600", path.toString());
        if (!made.succeeded()) {
            throw new IOException(made.errors());
        }
        return path;
    }
}
