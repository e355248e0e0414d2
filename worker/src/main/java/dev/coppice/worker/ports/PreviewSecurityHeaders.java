package dev.coppice.worker.ports;

import dev.coppice.worker.egress.AllowedHostRule;
import dev.coppice.worker.spec.NetworkSpec;
import io.vertx.core.MultiMap;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A sandbox's network rules, as the headers that make a browser hold its pages to them. */
record PreviewSecurityHeaders(NetworkSpec network) {
    /** Each names an address for the browser to call outside the policy, or keeps the page out of its frame. */
    private static final List<String> DROPPED = List.of(
            "Content-Security-Policy-Report-Only",
            "Connection-Allowlist-Report-Only",
            "Report-To",
            "Reporting-Endpoints",
            "NEL",
            "Alt-Svc",
            "Link",
            "Speculation-Rules",
            "X-Frame-Options");

    /** Browsers take a backslash for a slash, and skip tabs and leading spaces. */
    private static final Pattern RELATIVE = Pattern.compile("(?! |//|[^/?#]*:)[^\\\\\\p{Cntrl}]*");

    /** Replaces whatever the result's server has said on these matters. {@code own} is the origin that was asked. */
    void impose(MultiMap headers, String own) {
        DROPPED.forEach(headers::remove);
        // A browser may connect to a redirect's target before the policy refuses the request.
        if (!headers.getAll("Location").stream().allMatch(address -> admits(address, own))) {
            headers.remove("Location");
        }
        String origins = origins().collect(Collectors.joining(" "));
        headers.set(
                "Content-Security-Policy",
                "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: " + origins + "; form-action 'self' "
                        + origins);
        headers.set("X-DNS-Prefetch-Control", "off");
        // Closes what the policy above cannot: WebRTC, and connections that are opened ahead of a request.
        // By default it would refuse every redirect, even within the server.
        headers.set(
                "Connection-Allowlist",
                Stream.concat(Stream.of("response-origin"), origins().map(origin -> '"' + pattern(origin) + '"'))
                        .collect(Collectors.joining(" ", "(", "); redirects=allow")));
    }

    private boolean admits(String address, String own) {
        return RELATIVE.matcher(address).matches()
                || Stream.concat(Stream.of(own), origins())
                        .map(origin -> Pattern.quote(origin).replace("*", "\\E[\\w.-]+\\Q"))
                        .anyMatch(origin -> address.matches("(?i)" + origin + "([/?#].*)?"));
    }

    /** Named hosts alone, even on the public network: no pattern tells a public host from one on the user's LAN. */
    private Stream<String> origins() {
        // The policy has no way to write an IPv6 address.
        return network.allow().stream()
                .map(entry -> AllowedHostRule.parse(entry).toString())
                .filter(host -> !host.startsWith("["))
                .flatMap(host -> Stream.of("http", "https", "ws", "wss").map(scheme -> scheme + "://" + host));
    }

    private static String pattern(String origin) {
        return origin + "/*";
    }
}
