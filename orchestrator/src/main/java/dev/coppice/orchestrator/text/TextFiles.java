package dev.coppice.orchestrator.text;

import dev.coppice.orchestrator.error.Refusal;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads the text files that users write. */
public final class TextFiles {
    private static final int LARGEST_TEXT = 1 << 20;

    private TextFiles() {}

    /**
     * Reads UTF-8, or UTF-16 after a byte-order mark, and turns CRLF and CR into LF.
     *
     * @param name what to call the file in a refusal
     */
    public static String decode(byte[] bytes, String name) {
        StringWriter decoded = new StringWriter();
        try (Reader reader = new UnicodeReader(new ByteArrayInputStream(bytes))) {
            reader.transferTo(decoded);
        } catch (IOException e) {
            throw Refusal.badInput(name + " is not valid UTF-8; save it as UTF-8");
        }
        String text = decoded.toString();
        int nul = text.indexOf('\0');
        if (nul >= 0) {
            throw Refusal.badInput(
                    name + ", line " + text.substring(0, nul + 1).lines().count()
                            + ": there is a NUL byte, so this is not UTF-8 text; save it as UTF-8");
        }
        // Concatenated files have a byte-order mark at the start of each.
        return text.replaceAll("(?m)^\uFEFF+", "").replaceAll("\r\n?", "\n");
    }

    /** Empty for a binary file, a large one, and one that cannot be read. Blocks. */
    public static String readOrEmpty(Path file) {
        try {
            String text = Files.isRegularFile(file) && Files.size(file) <= LARGEST_TEXT
                    ? new String(Files.readAllBytes(file), StandardCharsets.UTF_8)
                    : "";
            return text.indexOf('\0') < 0 ? text : "";
        } catch (IOException unreadable) {
            return "";
        }
    }
}
