package dev.coppice.orchestrator.notify;

import dev.coppice.orchestrator.api.Refusal;
import io.vertx.core.net.ProxyOptions;
import io.vertx.core.net.ProxyType;
import java.net.URI;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Reads {@code https_proxy}, {@code http_proxy} and {@code no_proxy}, in either case. Loopback is never proxied. */
final class Proxies {
    private Proxies() {}

    static Optional<ProxyOptions> forUrl(URI url, Map<String, String> environment) {
        String name = url.getScheme() + "_proxy";
        String proxy = variable(name, environment);
        String host = url.getHost().toLowerCase(Locale.ROOT);
        int port = url.getPort() >= 0 ? url.getPort() : url.getScheme().equals("https") ? 443 : 80;
        boolean direct = proxy.isEmpty()
                || host.matches("localhost|127(\\.\\d+){3}|\\[::1]")
                || Arrays.stream(variable("no_proxy", environment)
                                .toLowerCase(Locale.ROOT)
                                .split("[,\\s]+"))
                        .anyMatch(rule -> exempts(rule, host) || exempts(rule, host + ":" + port));
        return direct ? Optional.empty() : Optional.of(parse(name, proxy));
    }

    private static boolean exempts(String rule, String host) {
        String domain = rule.replaceFirst("^\\*?\\.", "");
        return rule.equals("*") || (!domain.isEmpty() && (host.equals(domain) || host.endsWith("." + domain)));
    }

    private static String variable(String name, Map<String, String> environment) {
        String lower = environment.getOrDefault(name, "").strip();
        return lower.isEmpty()
                ? environment.getOrDefault(name.toUpperCase(Locale.ROOT), "").strip()
                : lower;
    }

    private static ProxyOptions parse(String name, String value) {
        Refusal malformed = Refusal.badInput(
                name.toUpperCase(Locale.ROOT) + " is not usable; write it as http://HOST:PORT or socks5://HOST:PORT");
        URI proxy;
        try {
            proxy = URI.create(value.contains("://") ? value : "http://" + value);
        } catch (IllegalArgumentException quotesThePassword) {
            throw malformed;
        }
        if (proxy.getHost() == null || !String.valueOf(proxy.getScheme()).matches("http|socks5h?")) {
            throw malformed;
        }
        boolean socks = proxy.getScheme().startsWith("socks");
        ProxyOptions options = new ProxyOptions()
                .setType(socks ? ProxyType.SOCKS5 : ProxyType.HTTP)
                .setHost(proxy.getHost())
                .setPort(proxy.getPort() >= 0 ? proxy.getPort() : socks ? 1080 : 80);
        if (proxy.getUserInfo() != null) {
            String[] login = proxy.getUserInfo().split(":", 2);
            options.setUsername(login[0]).setPassword(login.length == 2 ? login[1] : "");
        }
        return options;
    }
}
