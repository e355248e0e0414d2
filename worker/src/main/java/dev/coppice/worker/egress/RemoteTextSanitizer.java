package dev.coppice.worker.egress;

import java.util.Objects;

/** Makes text from an agent or a remote server safe to store and show. */
final class RemoteTextSanitizer {
    private static final int LONGEST_LINE = 400;
    private static final int LONGEST_HOST = 100;

    private RemoteTextSanitizer() {}

    static String line(String text) {
        String plain = text.replaceAll("[\\p{C}\\p{Z}]+", " ").strip();
        return plain.codePointCount(0, plain.length()) <= LONGEST_LINE
                ? plain
                : plain.substring(0, plain.offsetByCodePoints(0, LONGEST_LINE)) + "...";
    }

    /** For something that was meant as a host and is not one. */
    static String host(String text) {
        String start = text.substring(0, Math.min(text.length(), LONGEST_HOST));
        return start.isEmpty() ? "?" : start.replaceAll("[^A-Za-z0-9._:\\[\\]-]", "?");
    }

    static String cause(Throwable failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        return line(
                Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName()));
    }
}
