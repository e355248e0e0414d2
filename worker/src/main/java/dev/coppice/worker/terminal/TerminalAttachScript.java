package dev.coppice.worker.terminal;

import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.image.SandboxRootSystem;
import dev.coppice.worker.spec.SandboxPaths;
import dev.coppice.worker.spec.SandboxSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Puts {@code attach.sh} around a sandbox's command, which joins it to the pipes or the terminal in {@code folder}. */
public record TerminalAttachScript(Path folder) {
    private static final String NAME = "console";
    private static final String SCRIPT = "attach.sh";
    static final Path INSIDE = SandboxPaths.TURN_FILES.resolve(NAME);

    public static TerminalAttachScript write(Path turnFiles) throws IOException {
        Path folder = Files.createDirectories(turnFiles.resolve(NAME));
        Files.writeString(folder.resolve(SCRIPT), BundledFiles.text(TerminalAttachScript.class, SCRIPT));
        Files.write(folder.resolve("terminal"), new byte[0]);
        return new TerminalAttachScript(folder);
    }

    public List<String> around(SandboxRootSystem system, boolean onTerminal, List<String> command) {
        List<String> helper = new ArrayList<>(system.helper(onTerminal ? "setsid" : "socat"));
        if (onTerminal) {
            helper.addAll(List.of("--wait", "--ctty"));
            helper.addAll(system.helper("bash"));
        }
        List<String> words = new ArrayList<>(system.helper("bash"));
        words.addAll(List.of(
                INSIDE.resolve(SCRIPT).toString(), onTerminal ? "terminal" : "pipes", String.join("\n", helper)));
        words.addAll(command);
        return words;
    }

    /** Bubblewrap's options for the {@link Pseudoterminal} in {@code terminalFolder}. */
    public static List<String> options(Path terminalFolder) {
        return List.of(
                "--dev-bind",
                Pseudoterminal.link(terminalFolder).toString(),
                INSIDE.resolve("terminal").toString());
    }

    /** The variables of a command on a terminal. Unlike in other turns, somebody is there to edit a message. */
    public static Map<String, String> variables(String term, SandboxSpec sandbox) {
        return Map.of("TERM", term, "GIT_EDITOR", sandbox.env().getOrDefault("GIT_EDITOR", "${VISUAL:-${EDITOR:-vi}}"));
    }
}
