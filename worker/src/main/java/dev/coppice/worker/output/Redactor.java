package dev.coppice.worker.output;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Masks secrets in a stream of bytes, also when one arrives in pieces or overlaps another. */
public final class Redactor {
    /** Shorter values would mask ordinary text. */
    public static final int SHORTEST = 6;

    private static final String MASK = "[masked]";
    private static final int SHORTEST_LINE = 16;

    // Bytes are held as Latin-1 text, one character each, for String's fast search.
    private final Map<String, String> namesByForm = new HashMap<>();
    private final Set<String> found = new TreeSet<>();
    private String held = "";
    private int heldMasked;
    private boolean inMask;

    /** Takes the secrets by name. */
    public Redactor(Map<String, String> secrets) {
        secrets.forEach((name, value) -> forms(value)
                .map(form -> new String(form.getBytes(UTF_8), ISO_8859_1))
                .filter(form -> form.length() >= SHORTEST)
                .forEach(form -> namesByForm.put(form, name)));
    }

    private static Stream<String> forms(String value) {
        String inJson = new String(JsonStringEncoder.getInstance().quoteAsString(value));
        Stream<String> lines = value.lines()
                .map(String::strip)
                .filter(line -> line.length() >= SHORTEST_LINE && !line.startsWith("-----"));
        return Stream.of(Stream.of(value, inJson, URLEncoder.encode(value, UTF_8)), base64(value), lines)
                .flatMap(Function.identity());
    }

    /** Base64 takes three bytes at a time, so what precedes the value, as in {@code user:token}, gives three forms. */
    private static Stream<String> base64(String value) {
        byte[] bytes = value.getBytes(UTF_8);
        return IntStream.range(0, Math.min(3, bytes.length))
                .mapToObj(from -> Arrays.copyOfRange(bytes, from, from + (bytes.length - from) / 3 * 3))
                .map(Base64.getEncoder()::encodeToString);
    }

    public static String mask(String text, Map<String, String> secrets) {
        Redactor redactor = new Redactor(secrets);
        return new String(redactor.process(text.getBytes(UTF_8), true), UTF_8);
    }

    /** Returns what is safe to show so far. An ending that may begin a secret is held back. */
    public byte[] accept(byte[] bytes) {
        return process(bytes, false);
    }

    /** Returns what was held back. */
    public byte[] finish() {
        return process(new byte[0], true);
    }

    /** The names of the secrets seen so far. */
    public List<String> found() {
        return List.copyOf(found);
    }

    private byte[] process(byte[] bytes, boolean last) {
        if (namesByForm.isEmpty()) {
            return bytes;
        }
        String text = held + new String(bytes, ISO_8859_1);
        BitSet secret = new BitSet();
        secret.set(0, heldMasked);
        int safe = text.length();
        for (Map.Entry<String, String> entry : namesByForm.entrySet()) {
            String form = entry.getKey();
            for (int at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + 1)) {
                secret.set(at, at + form.length());
                found.add(entry.getValue());
            }
            safe = last ? safe : Math.min(safe, startOfPartialMatch(text, form));
        }
        held = text.substring(safe);
        heldMasked = secret.nextClearBit(safe) - safe;
        return masked(text, secret, safe).getBytes(ISO_8859_1);
    }

    private String masked(String text, BitSet secret, int end) {
        StringBuilder out = new StringBuilder();
        for (int at = 0; at < end; ) {
            boolean masking = secret.get(at);
            int next = masking ? secret.nextClearBit(at) : secret.nextSetBit(at);
            next = next < 0 ? end : Math.min(next, end);
            if (!masking) {
                out.append(text, at, next);
            } else if (!inMask) {
                out.append(MASK);
            }
            inMask = masking;
            at = next;
        }
        return out.toString();
    }

    private static int startOfPartialMatch(String text, String form) {
        for (int at = Math.max(0, text.length() - form.length() + 1); at < text.length(); at++) {
            if (text.regionMatches(at, form, 0, text.length() - at)) {
                return at;
            }
        }
        return text.length();
    }
}
