package dev.coppice.worker.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Hides credentials in what a server sends back, also where it has escaped them for JSON or a URL. */
final class ResponseCredentialMasker {
    private static final String HIDDEN = "[hidden]";
    private static final int SHORTEST = 6;

    private final List<String> spellings;

    ResponseCredentialMasker(List<String> secrets) {
        spellings = secrets.stream()
                .filter(secret -> secret.length() >= SHORTEST)
                .flatMap(secret -> Stream.of(secret, secret.replace("/", "\\/"), PercentCoding.encode(secret)))
                // As headers and bodies are read here: one character for each byte.
                .map(secret -> new String(secret.getBytes(UTF_8), ISO_8859_1))
                .distinct()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    /** The values of headers, without a scheme such as Bearer. */
    static Stream<String> secretsIn(Map<String, String> headers) {
        return headers.values().stream().map(value -> value.replaceFirst("^\\w+ ", ""));
    }

    String text(String text) {
        String masked = text;
        for (String spelling : spellings) {
            masked = masked.replace(spelling, HIDDEN);
        }
        return masked;
    }

    MultiMap headers(MultiMap headers) {
        MultiMap masked = MultiMap.caseInsensitiveMultiMap();
        headers.forEach((name, value) -> {
            if (text(name).equals(name)) {
                masked.add(name, text(value));
            }
        });
        return masked;
    }

    /** A body that was cut may end in the first part of a secret, so it loses that much more. */
    Buffer body(Buffer body, boolean cut) {
        String masked = text(body.toString(ISO_8859_1));
        int doubtful = cut && !spellings.isEmpty() ? spellings.get(0).length() : 0;
        return Buffer.buffer(
                masked.substring(0, Math.max(0, masked.length() - doubtful)).getBytes(ISO_8859_1));
    }
}
