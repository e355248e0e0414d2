package dev.coppice.worker.egress;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;

/** Percent escapes in URLs, where a plus is a plus. */
final class PercentCoding {
    private PercentCoding() {}

    /** A percent sign that starts no escape stands for itself. */
    static String decode(String text) {
        return URLDecoder.decode(text.replaceAll("%(?![0-9A-Fa-f]{2})", "%25").replace("+", "%2B"), UTF_8);
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
