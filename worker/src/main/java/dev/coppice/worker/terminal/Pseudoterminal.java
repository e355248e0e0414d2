package dev.coppice.worker.terminal;

import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.process.HostCommand;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A new terminal, linked as {@code pty} in a folder, that is joined to this process's own. Given that one, a sandbox could type there. */
public final class Pseudoterminal implements AutoCloseable {
    private final Process process;
    private final Thread screen;

    /** The user's terminal is raw until this is closed. */
    public Pseudoterminal(Path folder, SandboxHostPrograms machine) throws IOException {
        List<String> command = List.of(
                machine.bash().toString(),
                "-c",
                BundledFiles.text(Pseudoterminal.class, "terminal.sh"),
                "coppice-terminal",
                machine.socat().toString());
        Process started = HostCommand.builder(command, Map.of("PATH", machine.toolPath()))
                .directory(folder.toFile())
                .start();
        process = started;
        if (process.getInputStream().read() < 0) {
            throw new IOException("cannot make a terminal for the sandbox; pipe the command's input or output instead");
        }
        screen = StreamCopier.start(() -> {
            try (InputStream shown = started.getInputStream()) {
                StreamCopier.copy(shown, new FileOutputStream(FileDescriptor.out));
            }
        });
        StreamCopier.start(() -> StreamCopier.copy(new FileInputStream(FileDescriptor.in), started.getOutputStream()));
    }

    /** Whether this process reads from and writes to a terminal of its own. */
    public static boolean isPossible() {
        return isTerminal(0) && isTerminal(1) && hasControllingTerminal();
    }

    static Path link(Path folder) {
        return folder.resolve("pty");
    }

    static boolean isTerminal(int descriptor) {
        return OptionalHostFiles.realPath(Path.of("/proc/self/fd/" + descriptor))
                .filter(device -> device.toString().matches("/dev/(pts/\\d+|tty\\w*|console)"))
                .isPresent();
    }

    private static boolean hasControllingTerminal() {
        try {
            new FileInputStream("/dev/tty").close();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** Returns when all output has been passed on. */
    @Override
    public void close() {
        try {
            // On another thread, since closing waits for a write of keys that nothing may read any more.
            StreamCopier.start(() -> process.getOutputStream().close()).join(2000);
            if (!process.waitFor(2, TimeUnit.SECONDS)) {
                process.children().forEach(ProcessHandle::destroyForcibly);
            }
            process.waitFor();
            screen.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
