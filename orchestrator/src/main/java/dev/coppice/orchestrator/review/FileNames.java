package dev.coppice.orchestrator.review;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.eclipse.jgit.util.QuotedString;

/** Git's file names are bytes. In a name that is not UTF-8, a lone surrogate stands for each byte beyond ASCII. */
final class FileNames {
    private static final int ESCAPE = 0xDC00;

    private FileNames() {}

    static String decode(byte[] name) {
        String text = new String(name, StandardCharsets.UTF_8);
        if (Arrays.equals(text.getBytes(StandardCharsets.UTF_8), name)) {
            return text;
        }
        StringBuilder escaped = new StringBuilder();
        for (byte each : name) {
            escaped.append((char) (each < 0 ? ESCAPE + Byte.toUnsignedInt(each) : each));
        }
        return escaped.toString();
    }

    /** The name as a patch spells it. */
    static String quote(String name) {
        if (name.codePoints().noneMatch(FileNames::isEscape)) {
            return QuotedString.GIT_PATH.quote(name);
        }
        return name.chars()
                .map(each -> each & 0xFF)
                .mapToObj(each -> each < ' ' || each > '~' || each == '"' || each == '\\'
                        ? "\\%03o".formatted(each)
                        : Character.toString(each))
                .collect(Collectors.joining("", "\"", "\""));
    }

    private static boolean isEscape(int codePoint) {
        return Character.getType(codePoint) == Character.SURROGATE;
    }
}
