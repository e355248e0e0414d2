package dev.coppice.worker.packages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The headers that log in to a registry. Each is empty if a part is missing. */
final class RegistryAuthHeaders {
    /** For tools that do not ask a registry until they have a token. */
    static final String PLACEHOLDER = "coppice-placeholder";

    private static final Pattern IN_URL = Pattern.compile("[^/]*//([^/?#:]*)(?::([^/?#]*))?@.*");

    private RegistryAuthHeaders() {}

    static Map<String, String> authorization(String scheme, String value) {
        return value.isEmpty() ? Map.of() : Map.of("Authorization", scheme + value);
    }

    static Map<String, String> basic(String user, String password) {
        return password.isEmpty() ? Map.of() : basic(user + ":" + password);
    }

    static Map<String, String> basic(String pair) {
        return authorization("Basic ", Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)));
    }

    static Map<String, String> inUrl(String url) {
        Matcher login = IN_URL.matcher(url.strip());
        return login.matches()
                ? basic(QueryStringDecoder.decodeComponent(
                        escapable(login.group(1) + ":" + requireNonNullElse(login.group(2), ""))))
                : Map.of();
    }

    /** In a login, unlike a query, a plus and a lone percent sign stand for themselves. */
    private static String escapable(String text) {
        return text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B");
    }

    static Map<String, String> inNetrc(HostPackageEnvironment machine, String host) {
        Matcher entry = Pattern.compile(
                        "(?is)(?:^|\\s)machine\\s+" + Pattern.quote(host) + "(\\s.*?)(?=\\smachine\\s|\\sdefault\\s|$)")
                .matcher(HostPackageEnvironment.text(machine.pathVariable("NETRC")
                                .orElse(machine.home().resolve(".netrc")))
                        .replaceAll("(?m)^\\s*#.*", ""));
        return entry.find() ? basic(word(entry.group(1), "login"), word(entry.group(1), "password")) : Map.of();
    }

    private static String word(String entry, String name) {
        return Pattern.compile("\\s" + name + "\\s+(?:\"([^\"]*)\"|(\\S+))")
                .matcher(entry)
                .results()
                .map(found -> requireNonNullElse(found.group(1), found.group(2)))
                .findFirst()
                .orElse("");
    }

    @SafeVarargs
    static Map<String, String> first(Map<String, String>... logins) {
        for (Map<String, String> login : logins) {
            if (!login.isEmpty()) {
                return login;
            }
        }
        return Map.of();
    }
}
