package dev.coppice.worker.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** A name for a list of texts, which no other list shares. */
public final class TextListHash {
    private TextListHash() {}

    public static String of(List<?> parts) {
        MessageDigest digest = sha256();
        parts.stream()
                .map(String::valueOf)
                .forEach(part -> digest.update((part.length() + ":" + part).getBytes(UTF_8)));
        return HexFormat.of().formatHex(digest.digest(), 0, 16);
    }

    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
