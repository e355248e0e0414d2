package dev.coppice.orchestrator.http;

import dev.coppice.webui.page.Assets;
import dev.coppice.webui.page.PageRenderer;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Stands first on the TCP router and lets through only the token's holder or a signed-in browser, on a known host.
 * There is no cookie, since a browser would send it to every port of the host. The pages' script sends a header.
 */
public final class AccessGuard implements Handler<RoutingContext> {
    private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");
    private static final String TOKEN = "token=";
    private static final String CODE = "code=";
    public static final String KEY_HEADER = "Coppice-Key";
    private static final String RUN_KEY_HEADER = "Coppice-Run-Key";
    private static final String BEARER = "Bearer ";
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

    private final WebCredentials credentials;
    private final Supplier<List<String>> extraOrigins;

    /** {@code extraOrigins} are those of proxies in front, such as {@code https://coppice.example.org}. */
    public AccessGuard(WebCredentials credentials, Supplier<List<String>> extraOrigins) {
        this.credentials = credentials;
        this.extraOrigins = extraOrigins;
    }

    @Override
    public void handle(RoutingContext context) {
        HttpServerRequest request = context.request();
        HEADERS.forEach(context.response()::putHeader);
        HostAndPort host = request.authority();
        if (host == null || !(isLoopback(host) || proxyOrigin(host).isPresent())) {
            JsonResponses.error(
                    context,
                    403,
                    "this host name is not one of Coppice's; use 127.0.0.1, or list it under `origins` in config.yaml");
            return;
        }
        boolean reads =
                request.method().equals(HttpMethod.GET) || request.method().equals(HttpMethod.HEAD);
        boolean bearer = hasBearer(request);
        boolean browser = isForBrowsers(context) && credentials.isKey(request.getHeader(KEY_HEADER));
        if (browser) {
            context.response().putHeader(RUN_KEY_HEADER, credentials.runKey());
        }
        if (reads && Assets.isAt(context.normalizedPath())) {
            context.next();
        } else if (reads && !isApi(context) && parameters(request).stream().anyMatch(AccessGuard::signsIn)) {
            JsonResponses.blocking(context, ignored -> proves(request, host))
                    .onSuccess(proven -> signIn(context, proven, browser));
        } else if (!bearer && !browser) {
            askForToken(context, false);
        } else if (!reads && !isOwnOrigin(request.getHeader("Origin"), host, bearer)) {
            JsonResponses.error(
                    context, 403, "this request came from another site; use Coppice's own pages, or the command line");
        } else {
            context.next();
        }
    }

    /** Any user of the machine can read a code in the browser's command line. A proxy runs as another user. */
    private boolean proves(HttpServerRequest request, HostAndPort host) throws IOException {
        String code = parameter(request, CODE);
        return credentials.isToken(parameter(request, TOKEN))
                || (code != null
                        && (proxyOrigin(host).isPresent()
                                || !LoopbackUserCheck.isAnotherUser(
                                        request.remoteAddress().port(),
                                        request.localAddress().port()))
                        && credentials.redeem(code));
    }

    private void signIn(RoutingContext context, boolean proven, boolean signedIn) {
        if (!proven && !signedIn) {
            askForToken(context, true);
            return;
        }
        String query = parameters(context.request()).stream()
                .filter(parameter -> !signsIn(parameter))
                .collect(Collectors.joining("&"));
        // A fragment goes to no server.
        String fragment = proven ? "#key=" + credentials.newKey() : "";
        // A browser reads two leading slashes, of either kind, as another host.
        String path = context.normalizedPath().replaceFirst("^[/\\\\]+", "/");
        context.response()
                .setStatusCode(303)
                .putHeader("Location", (query.isEmpty() ? path : path + "?" + query) + fragment)
                .end();
    }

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

    private boolean hasBearer(HttpServerRequest request) {
        String header = request.getHeader("Authorization");
        return header != null
                && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                && credentials.isToken(header.substring(BEARER.length()).strip());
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
        HttpServerRequest request = context.request();
        context.response().putHeader("WWW-Authenticate", "Bearer realm=\"Coppice\"");
        if (request.method().equals(HttpMethod.GET)
                && String.valueOf(request.getHeader("Accept")).startsWith("text/html")
                && isForBrowsers(context)) {
            // A browser cannot add a header when it follows a link, so it gets a script that asks again with one.
            boolean tab = "document".equals(request.getHeader("Sec-Fetch-Dest"));
            context.response()
                    .setStatusCode(tab && !wrongToken ? 200 : 401)
                    .putHeader("Content-Type", PageRenderer.CONTENT_TYPE)
                    .end(PageRenderer.loader());
        } else if (isApi(context)) {
            JsonResponses.error(
                    context,
                    401,
                    "the token is missing or wrong; send Authorization: Bearer with the one from `coppice ui --json`");
        } else {
            context.response()
                    .setStatusCode(401)
                    .putHeader("Content-Type", PageRenderer.CONTENT_TYPE)
                    .end(PageRenderer.signIn(wrongToken));
        }
    }
}
