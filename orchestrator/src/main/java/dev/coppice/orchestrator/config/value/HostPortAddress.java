package dev.coppice.orchestrator.config.value;

import dev.coppice.worker.output.TerminalText;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host and a port. */
public record HostPortAddress(String host, int port) {
    private static final Pattern FORM = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+]):(\\d{1,5})");

    /** Throws IllegalArgumentException with the fix. */
    public static HostPortAddress parse(String text) {
        Matcher matcher = FORM.matcher(text.strip());
        if (!matcher.matches() || Integer.parseInt(matcher.group(2)) > 65_535) {
            throw new IllegalArgumentException(
                    "'" + TerminalText.line(text, 80) + "' is not an address; write it like 127.0.0.1:7233");
        }
        return new HostPortAddress(matcher.group(1), Integer.parseInt(matcher.group(2)));
    }

    /** By its name alone, since what a name resolves to can change. */
    public boolean isLoopback() {
        return host.matches("(?i)localhost|127(\\.\\d{1,3}){3}|\\[::1]");
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
