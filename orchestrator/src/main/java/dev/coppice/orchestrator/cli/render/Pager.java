package dev.coppice.orchestrator.cli.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.Map;
import java.util.Set;

/** Shows long results: in colour and through the user's pager on a terminal that can, and plainly elsewhere. */
public record Pager(Terminal terminal, Map<String, String> environment) {
    private static final Set<Integer> COULD_NOT_START = Set.of(126, 127);

    private boolean capable() {
        return terminal.interactive() && !Set.of("", "dumb").contains(environment.getOrDefault("TERM", ""));
    }

    public StyledText newText() {
        return new StyledText(
                capable() && environment.getOrDefault("NO_COLOR", "").isEmpty());
    }

    public void show(StyledText text) throws IOException {
        String command = environment.getOrDefault("PAGER", "command -v less >/dev/null && exec less; exit 127");
        if (!capable() || command.isBlank() || COULD_NOT_START.contains(page(command, text))) {
            terminal.styled(text);
        }
    }

    private int page(String command, StyledText text) throws IOException {
        ProcessBuilder builder = new ProcessBuilder("/bin/sh", "-c", command)
                .redirectOutput(Redirect.INHERIT)
                .redirectError(Redirect.INHERIT);
        builder.environment().clear();
        builder.environment().putAll(environment);
        // As git does: pass colours on, and leave at once if it all fits.
        builder.environment().putIfAbsent("LESS", "FRX");
        Process pager = builder.start();
        // A pager outlives Ctrl-C, and the shell must not get the terminal back before it ends.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> pager.onExit().join()));
        try (OutputStream input = pager.getOutputStream()) {
            input.write(text.toString().getBytes(UTF_8));
        } catch (IOException leftEarly) {
            // The user quit the pager before the end.
        }
        return pager.onExit().join().exitValue();
    }
}
