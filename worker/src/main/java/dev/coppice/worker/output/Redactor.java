package dev.coppice.worker.output;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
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
    private static final int START = 4;

    // Bytes are held as Latin-1 text, one character each.
    private final NavigableMap<String, String> namesByForm = new TreeMap<>();
    // These two let one pass find any number of secrets.
    private final BitSet firstPairs = new BitSet();
    private final Map<String, List<String>> formsByStart = new HashMap<>();
    private final Set<String> found = new TreeSet<>();
    private int longest;
    private String held = "";
    private int heldMasked;
    private boolean inMask;

    /** Takes the secrets by name. */
    public Redactor(Map<String, String> secrets) {
        add(secrets);
    }

    /** Masks these too, from here on. */
    public void add(Map<String, String> secrets) {
        secrets.forEach((name, value) -> forms(value)
                .map(form -> form.getBytes(UTF_8))
                .filter(form -> form.length >= SHORTEST)
                .forEach(form -> addForm(new String(form, ISO_8859_1), name)));
    }

    private void addForm(String form, String name) {
        if (namesByForm.put(form, name) == null) {
            longest = Math.max(longest, form.length());
            firstPairs.set(pairAt(form, 0));
            formsByStart
                    .computeIfAbsent(form.substring(0, START), start -> new ArrayList<>())
                    .add(form);
        }
    }

    private static int pairAt(String text, int at) {
        return text.charAt(at) << 8 | text.charAt(at + 1);
    }

    private static Stream<String> forms(String value) {
        String inJson = new String(JsonStringEncoder.getInstance().quoteAsString(value));
        Stream<String> lines = value.lines()
                .map(String::strip)
                .filter(line -> line.length() >= SHORTEST_LINE && !line.startsWith("-----"));
        // An ASCII value in a UTF-16 file, of either byte order.
        Stream<String> wide = Stream.of(value)
                .filter(text -> text.length() >= SHORTEST)
                .map(text -> String.join("\0", text.split("")));
        return Stream.of(Stream.of(value, inJson, URLEncoder.encode(value, UTF_8)), base64(value), lines, wide)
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
        for (int at = 0; at < text.length(); at++) {
            if (at + 1 < text.length() && !firstPairs.get(pairAt(text, at))) {
                continue;
            }
            String start = text.substring(at, Math.min(text.length(), at + START));
            for (String form : formsByStart.getOrDefault(start, List.of())) {
                if (text.startsWith(form, at)) {
                    secret.set(at, at + form.length());
                    found.add(namesByForm.get(form));
                }
            }
            if (!last && at < safe && text.length() - at < longest && beginsASecret(text.substring(at))) {
                safe = at;
            }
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

    private boolean beginsASecret(String ending) {
        String next = namesByForm.higherKey(ending);
        return next != null && next.startsWith(ending);
    }
}
