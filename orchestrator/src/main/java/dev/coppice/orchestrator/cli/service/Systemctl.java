package dev.coppice.orchestrator.cli.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.process.ProgramFinder;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs {@code systemctl --user}. */
public final class Systemctl {
    private Systemctl() {}

    public static void run(Map<String, String> environment, String... arguments) throws IOException {
        Optional<Path> program =
                ProgramFinder.find("systemctl", environment.getOrDefault("PATH", ProgramFinder.SYSTEM_PATH));
        if (program.isEmpty()) {
            throw Refusal.unavailable(
                    "systemctl is not on the PATH; without systemd, have your init run `coppice serve`");
        }
        List<String> command = new ArrayList<>(List.of(program.get().toString(), "--user"));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw Refusal.unavailable("`systemctl --user " + String.join(" ", arguments) + "` failed ("
                    + TerminalText.line(output.strip(), 200)
                    + "); run it in a login session of a machine with systemd");
        }
    }
}
