package dev.coppice.worker.shell;

import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.process.HostCommand;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Ends a shell's sandboxes and removes its folder, when it is closed or when this process dies in any way. */
final class ShellExitCleanup implements AutoCloseable {
    private final Process process;

    ShellExitCleanup(Path folder, SandboxHostPrograms machine) throws IOException {
        List<String> command = List.of(
                "setsid",
                "-w",
                machine.bash().toString(),
                "-c",
                BundledFiles.text(ShellExitCleanup.class, "shell-cleanup.sh"),
                "coppice-cleanup",
                folder.toString());
        process = HostCommand.builder(command, Map.of("PATH", machine.toolPath()))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.onExit().join();
    }
}
