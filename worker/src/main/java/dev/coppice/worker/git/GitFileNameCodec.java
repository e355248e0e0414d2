package dev.coppice.worker.git;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Git's file names are bytes. In a name that is not UTF-8, a lone surrogate stands for each byte beyond ASCII. */
final class GitFileNameCodec {
    private static final int ESCAPE = 0xDC00;

    private GitFileNameCodec() {}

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

    static byte[] encode(String name) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        name.codePoints()
                .forEach(point -> bytes.writeBytes(
                        (point & ~0xff) == ESCAPE
                                ? new byte[] {(byte) point}
                                : Character.toString(point).getBytes(StandardCharsets.UTF_8)));
        return bytes.toByteArray();
    }
}
