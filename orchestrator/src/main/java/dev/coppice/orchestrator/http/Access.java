package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.api.ErrorJson;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.webui.page.Assets;
import dev.coppice.webui.page.Html;
import io.vertx.core.Handler;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.CookieSameSite;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Stands first on the TCP router and lets through only the token's holder or a signed-in browser, on a known host. */
public final class Access implements Handler<RoutingContext> {
    private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");
    private static final String TOKEN = "token=";
    private static final String CODE = "code=";
    private static final String WRITE_KEY = "key=";
    private static final String BEARER = "Bearer ";
    private static final Duration SIGNED_IN_FOR = Duration.ofDays(90);
    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
                    + "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
            "X-Content-Type-Options",
            "nosniff",
            // With no-referrer, browsers would send "Origin: null" from our own forms.
            "Referrer-Policy",
            "same-origin",
            "Cross-Origin-Opener-Policy",
            "same-origin",
            "Cross-Origin-Resource-Policy",
            "same-origin",
            "Cache-Control",
            "no-store");

    private final Credentials credentials;
    private final Supplier<List<String>> extraOrigins;

    /** {@code extraOrigins} are those of proxies in front, such as {@code https://coppice.example.org}. */
    public Access(Credentials credentials, Supplier<List<String>> extraOrigins) {
        this.credentials = credentials;
        this.extraOrigins = extraOrigins;
    }

    @Override
    public void handle(RoutingContext context) {
        HttpServerRequest request = context.request();
        HEADERS.forEach(context.response()::putHeader);
        HostAndPort host = request.authority();
        if (host == null || !(isLoopback(host) || proxyOrigin(host).isPresent())) {
            refuse(
                    context,
                    403,
                    "this host name is not one of Coppice's; use 127.0.0.1, or list it under `origins` in config.yaml");
            return;
        }
        boolean reads =
                request.method().equals(HttpMethod.GET) || request.method().equals(HttpMethod.HEAD);
        boolean bearer = hasBearer(request);
        if (reads && Assets.isForSignIn(context.normalizedPath())) {
            context.next();
        } else if (reads && !isApi(context) && parameters(request).stream().anyMatch(Access::signsIn)) {
            signIn(context, host);
        } else if (!bearer && !(hasCookie(request) && isForBrowsers(context))) {
            askForToken(context, false);
        } else if (!reads && !isOwnOrigin(request.getHeader("Origin"), host, bearer)) {
            refuse(context, 403, "this request came from another site; use Coppice's own pages, or the command line");
        } else if (!reads && !bearer && !credentials.isWriteKey(parameter(request, WRITE_KEY))) {
            askForToken(context, false);
        } else {
            context.next();
        }
    }

    private void signIn(RoutingContext context, HostAndPort host) {
        HttpServerRequest request = context.request();
        boolean proven = credentials.isToken(parameter(request, TOKEN)) || credentials.redeem(parameter(request, CODE));
        if (proven) {
            // Lax, so that a link in a notification opens signed in. Writes need the origin and the write key too.
            context.response()
                    .addCookie(Cookie.cookie(cookieName(request), credentials.cookie())
                            .setPath("/")
                            .setHttpOnly(true)
                            .setSameSite(CookieSameSite.LAX)
                            .setSecure(proxyOrigin(host).orElse("").startsWith("https:"))
                            .setMaxAge(SIGNED_IN_FOR.toSeconds()));
        } else if (!hasCookie(request)) {
            askForToken(context, true);
            return;
        }
        String query = parameters(request).stream()
                .filter(parameter -> !signsIn(parameter))
                .collect(Collectors.joining("&"));
        String fragment = proven ? "#" + WRITE_KEY + credentials.writeKey() : "";
        // A browser reads two leading slashes, of either kind, as another host.
        String path = context.normalizedPath().replaceFirst("^[/\\\\]+", "/");
        context.response()
                .setStatusCode(303)
                .putHeader("Location", (query.isEmpty() ? path : path + "?" + query) + fragment)
                .end();
    }

    /** Every port of a host is the same site to a cookie, so a write must come from this very origin. */
    private boolean isOwnOrigin(@Nullable String origin, HostAndPort host, boolean bearer) {
        if (origin == null) {
            return bearer;
        }
        return isListed(origin) || (isLoopback(host) && origin.equalsIgnoreCase("http://" + authority(host)));
    }

    private boolean isListed(String origin) {
        return proxyOrigins().stream().anyMatch(origin::equalsIgnoreCase);
    }

    private Optional<String> proxyOrigin(HostAndPort host) {
        return proxyOrigins().stream()
                .filter(origin -> origin.endsWith("://" + authority(host)))
                .findFirst();
    }

    private List<String> proxyOrigins() {
        return extraOrigins.get().stream()
                .map(origin -> origin.toLowerCase(Locale.ROOT).replaceFirst("(:443|:80)?/*$", ""))
                .toList();
    }

    private static String authority(HostAndPort host) {
        boolean usual = host.port() < 0 || host.port() == 80 || host.port() == 443;
        return host.host().toLowerCase(Locale.ROOT) + (usual ? "" : ":" + host.port());
    }

    /** On any port, since an SSH tunnel picks its own. */
    private static boolean isLoopback(HostAndPort host) {
        return LOOPBACK.contains(host.host().toLowerCase(Locale.ROOT));
    }

    /** Cookies ignore ports, so the port that the browser sees is in the name: two servers keep two sign-ins. */
    private static String cookieName(HttpServerRequest request) {
        HostAndPort host = request.authority();
        return host == null || host.port() < 0 ? "coppice" : "coppice-" + host.port();
    }

    private boolean hasBearer(HttpServerRequest request) {
        String header = request.getHeader("Authorization");
        return header != null
                && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                && credentials.isToken(header.substring(BEARER.length()).strip());
    }

    private boolean hasCookie(HttpServerRequest request) {
        Cookie cookie = request.getCookie(cookieName(request));
        return cookie != null && credentials.isCookie(cookie.getValue());
    }

    /** The rest of the API tells the token, or makes codes. */
    private static boolean isForBrowsers(RoutingContext context) {
        return !isApi(context) || context.normalizedPath().startsWith("/api/v1/tasks/");
    }

    private static boolean signsIn(String parameter) {
        return parameter.startsWith(TOKEN) || parameter.startsWith(CODE);
    }

    private static @Nullable String parameter(HttpServerRequest request, String prefix) {
        return parameters(request).stream()
                .filter(parameter -> parameter.startsWith(prefix))
                .map(parameter -> parameter.substring(prefix.length()))
                .findFirst()
                .orElse(null);
    }

    private static List<String> parameters(HttpServerRequest request) {
        return request.query() == null
                ? List.of()
                : Arrays.asList(request.query().split("&", -1));
    }

    private static boolean isApi(RoutingContext context) {
        return context.normalizedPath().startsWith("/api/");
    }

    private static void askForToken(RoutingContext context, boolean wrongToken) {
        context.response().putHeader("WWW-Authenticate", "Bearer");
        if (isApi(context)) {
            refuse(
                    context,
                    401,
                    "the token is missing or wrong; send Authorization: Bearer with the one from `coppice ui --json`");
        } else {
            context.response()
                    .setStatusCode(401)
                    .putHeader("Content-Type", Html.CONTENT_TYPE)
                    .end(Html.signIn(wrongToken));
        }
    }

    private static void refuse(RoutingContext context, int status, String message) {
        context.response()
                .setStatusCode(status)
                .putHeader("Content-Type", "application/json")
                .end(Json.write(new ErrorJson(message)));
    }
}
