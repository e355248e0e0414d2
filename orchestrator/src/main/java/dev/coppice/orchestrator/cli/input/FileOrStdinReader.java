package dev.coppice.orchestrator.cli.input;

import dev.coppice.orchestrator.cli.render.TerminalFormat;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.text.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads a file that the user names, where {@code -} is standard input. */
public final class FileOrStdinReader {
    private static final int LARGEST = 3 << 20;

    private FileOrStdinReader() {}

    public static String name(String file) {
        return file.equals("-") ? "stdin" : file;
    }

    public static String read(String file, String option) {
        try (InputStream in = file.equals("-") ? System.in : Files.newInputStream(Path.of(file))) {
            byte[] bytes = in.readNBytes(LARGEST + 1);
            if (bytes.length > LARGEST) {
                throw Refusal.badInput(name(file) + " is too large for " + option
                        + ", which takes 3 MiB; split it, or commit the material and name its path");
            }
            return TextFiles.decode(bytes, name(file));
        } catch (IOException e) {
            throw Refusal.badInput("cannot read " + name(file) + " (" + TerminalFormat.cause(e) + "); give " + option
                    + " a readable file");
        }
    }

    /** Text given on the command line or with {@code --prompt-file}. */
    public static @Nullable String prompt(@Nullable String typed, @Nullable String file) {
        if (typed != null && file != null) {
            throw Refusal.badInput("both a prompt and --prompt-file were given; leave one out");
        }
        return file == null ? typed : read(file, "--prompt-file").stripTrailing();
    }
}
