package dev.coppice.worker.packages;

import dev.coppice.worker.output.UrlTokenFinder;
import dev.coppice.worker.spec.Registry;
import io.netty.util.NetUtil;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A registry's address without its user name, password, query, or a token in its path. */
record SanitizedRegistryUrl(String url, String host, int port) {
    private static final String OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])";
    private static final String NAME = "(?:[a-z0-9_][a-z0-9_-]{0,62}\\.){0,12}[a-z][a-z0-9_-]{0,62}";
    private static final Pattern URL = Pattern.compile("(?i)(?<scheme>(?:sparse\\+)?https?)://(?:[^/?#]*@)?"
            + "(?<host>" + NAME + "|(?:" + OCTET + "\\.){3}" + OCTET + "|\\[[0-9a-f:]+])"
            + "(?<port>:[1-9][0-9]{0,4})?(?<path>/[\\w.~%!&()*+,;=:@/-]*)?(?:[?#].*)?");

    /** An @ after the host is the end of such a password. */
    private static final Pattern SLASH_IN_PASSWORD = Pattern.compile("(?s).*://[^@]*:[^@]*[/?#][^@]*[^/]@.*");

    private static final Pattern SPACES = Pattern.compile("\\s+");

    /** Empty for all but an HTTP URL. So is one with a variable in its host or path, as that may be a token. */
    static Optional<SanitizedRegistryUrl> parse(String text) {
        Matcher parts = URL.matcher(text.strip());
        if (!parts.matches()) {
            return Optional.empty();
        }
        String scheme = parts.group("scheme").toLowerCase(Locale.ROOT);
        String host = parts.group("host").toLowerCase(Locale.ROOT);
        String given = Objects.requireNonNullElse(parts.group("port"), "");
        String path = withoutTokens(Objects.requireNonNullElse(parts.group("path"), ""));
        int usual = scheme.endsWith("s") ? 443 : 80;
        int port = given.isEmpty() ? usual : Integer.parseInt(given.substring(1));
        boolean validHost = host.startsWith("[") ? NetUtil.isValidIpV6Address(host) : host.length() <= 253;
        return validHost && port <= 65_535 && !SLASH_IN_PASSWORD.matcher(text).matches()
                ? Optional.of(new SanitizedRegistryUrl(scheme + "://" + host + given + path, host, port))
                : Optional.empty();
    }

    /** The host stays, so that a private package fails to install, and is not taken from the public registry. */
    private static String withoutTokens(String path) {
        return UrlTokenFinder.in(path).stream()
                .reduce(path, (rest, token) -> rest.replace(token, UrlTokenFinder.LEFT_OUT));
    }

    static Stream<SanitizedRegistryUrl> allIn(String words) {
        return SPACES.splitAsStream(words).flatMap(word -> parse(word).stream());
    }

    String service() {
        return host + ":" + port;
    }

    String publicEntry() {
        return port == 80 || port == 443 ? host : service();
    }

    /** Empty for a host that Java cannot name, as with an underscore. */
    Stream<Registry> as(Registry.Kind kind, Map<String, String> headers, boolean verified) {
        String[] parts = url.replaceFirst("^sparse\\+", "").split("/", 4);
        String path = parts.length < 4 ? "/" : ("/" + parts[3] + "/").replaceAll("/+", "/");
        try {
            return Stream.of(new URI(parts[0] + "//" + service() + path))
                    .filter(parsed -> parsed.getHost() != null)
                    .map(parsed -> new Registry(kind, parsed, headers, verified));
        } catch (URISyntaxException e) {
            return Stream.empty();
        }
    }
}
