package dev.coppice.worker.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.terminal.SandboxConsole;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gathers the paths that a command did not find, from strace's output. The command can write anything there. */
public final class MissingPathCollector implements SandboxConsole.Listener {
    public static final String PIPE = "trace";
    private static final int MOST_PATHS = 1000;
    private static final int LONGEST_LINE = 20_000;
    private static final Pattern MISSED =
            Pattern.compile("[^\"(]*+\\((?:AT_FDCWD, |(\\d+), )?\"([\\\\x0-9a-f]++)\".* = -1 ENOENT .*");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}\\uFFFD]");

    private final Set<Path> paths = new TreeSet<>();
    private final Path folder;

    /** A relative path is taken to start at {@code folder}, where the command did. */
    public MissingPathCollector(Path folder) {
        this.folder = folder;
    }

    /** With -DD the command ends the sandbox as it would untraced, and with -xx no name can pass for syntax. */
    public static List<String> options(Path output) {
        return List.of(
                "-DD",
                "-f",
                "-qq",
                "-xx",
                "-e",
                "trace=%file",
                "-e",
                "status=failed",
                "-e",
                "signal=none",
                "-A",
                "-o",
                output.toString(),
                "--");
    }

    @Override
    public void read(InputStream pipe) throws IOException {
        InputStream in = new BufferedInputStream(pipe);
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next >= 0; next = in.read()) {
            if (next == '\n') {
                note(line);
                line.setLength(0);
            } else if (line.length() < LONGEST_LINE) {
                line.append((char) next);
            }
        }
    }

    /** Those that exist on the host. */
    public Set<Path> paths() {
        return paths;
    }

    private void note(CharSequence line) {
        Matcher call = MISSED.matcher(line);
        if (paths.size() == MOST_PATHS || !call.matches()) {
            return;
        }
        try {
            String name = new String(HexFormat.of().withPrefix("\\x").parseHex(call.group(2)), UTF_8);
            Path path = folder.resolve(name).normalize();
            if ((call.group(1) == null || name.startsWith("/"))
                    && !UNPRINTABLE.matcher(name).find()
                    && Files.exists(path)) {
                paths.add(path);
            }
        } catch (IllegalArgumentException e) {
            // Not a path, and so not strace's.
        }
    }
}
