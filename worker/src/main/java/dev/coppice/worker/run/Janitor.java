package dev.coppice.worker.run;

import dev.coppice.worker.files.Resources;
import dev.coppice.worker.machine.Machine;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;

/** Ends a shell's sandboxes and removes its folder, when it is closed or when this process dies in any way. */
final class Janitor implements AutoCloseable {
    private final Process process;

    Janitor(Path folder, Machine machine) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        "setsid",
                        "-w",
                        machine.bash().toString(),
                        "-c",
                        Resources.text(Janitor.class, "janitor.sh"),
                        "coppice-janitor",
                        folder.toString())
                .directory(new File("/"))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().clear();
        builder.environment().put("PATH", machine.toolPath());
        process = builder.start();
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.onExit().join();
    }
}
