package dev.coppice.worker.ports;

import dev.coppice.worker.spec.NetworkSpec;
import dev.coppice.worker.threads.Futures;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.net.HostAndPort;
import io.vertx.httpproxy.HttpProxy;
import io.vertx.httpproxy.ProxyContext;
import io.vertx.httpproxy.ProxyInterceptor;
import io.vertx.httpproxy.ProxyResponse;
import java.io.IOException;
import java.util.Locale;

/**
 * Shows a sandbox's web server to the user's browser, and lets its pages reach no more than the sandbox can. A page may always
 * send its own tab elsewhere, so it gets a frame instead, inside a page of another origin that says where the frame may go.
 */
public final class ConfiningPreviewProxy extends VerticleBase implements AutoCloseable {
    private static final String FRAMED = "app.";
    private static final int MOST_CONNECTIONS = 256;
    private static final String FRAME_PAGE = """
            <!DOCTYPE html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>%1$s</title>
            <iframe title="%1$s" src="%2$s" style="position: fixed; inset: 0; width: 100%%; height: 100%%; border: 0"
              sandbox="allow-scripts allow-same-origin allow-forms allow-modals allow-downloads allow-pointer-lock"
              allow="fullscreen; clipboard-write"></iframe>
            """;

    private final String title;
    private final String host;
    private final int target;
    private final PreviewSecurityHeaders policy;
    private volatile int port;

    private ConfiningPreviewProxy(String title, String host, int target, PreviewSecurityHeaders policy) {
        this.title = title;
        this.host = host;
        this.target = target;
        this.policy = policy;
    }

    /** {@code host} ends in {@code .localhost}, and {@code title} is safe as HTML. Blocks. */
    public static ConfiningPreviewProxy open(
            Vertx vertx, String title, String host, PublishedPort server, NetworkSpec network) throws IOException {
        ConfiningPreviewProxy proxy =
                new ConfiningPreviewProxy(title, host, server.onHost(), new PreviewSecurityHeaders(network));
        Futures.waitFor(vertx.deployVerticle(proxy));
        return proxy;
    }

    public String url() {
        return "http://" + host + ":" + port + "/";
    }

    @Override
    public Future<?> start() {
        HttpProxy proxy = HttpProxy.reverseProxy(vertx.createHttpClient(
                        new HttpClientOptions(), new PoolOptions().setHttp1MaxSize(MOST_CONNECTIONS)))
                .origin(target, "127.0.0.1")
                .addInterceptor(new Rewriter(), true);
        return vertx.createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
                .requestHandler(request -> route(request, proxy))
                .listen(0, "127.0.0.1")
                .onSuccess(server -> port = server.actualPort());
    }

    private void route(HttpServerRequest request, HttpProxy proxy) {
        HostAndPort authority = request.authority();
        String asked = authority == null ? "" : authority.host().toLowerCase(Locale.ROOT);
        String purpose = request.getHeader("Sec-Fetch-Dest");
        boolean framed = asked.equals(FRAMED + host);
        if (!request.uri().startsWith("/") || !(framed || asked.equals(host))) {
            refuse(request, "This preview is at " + url());
        } else if (request.headers().contains("Service-Worker")) {
            refuse(request, "A preview cannot have a service worker, whose own pages would be under no network rules.");
        } else if ("document".equals(purpose) && framed) {
            request.response()
                    .setStatusCode(303)
                    .putHeader("Location", url() + request.uri().substring(1))
                    .end();
        } else if ("document".equals(purpose)) {
            showFrame(request);
        } else if (framed || purpose == null) {
            proxy.handle(request);
        } else {
            // A result's script in the origin of the outer page could take the frame away.
            refuse(request, "Nothing of the result is served here.");
        }
    }

    private void showFrame(HttpServerRequest request) {
        String origin = framedOrigin();
        String address = origin + request.uri().replace("&", "&amp;").replace("\"", "%22");
        request.response()
                .putHeader("Content-Type", "text/html; charset=utf-8")
                .putHeader(
                        "Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-src " + origin)
                .putHeader("Cache-Control", "no-store")
                .end(FRAME_PAGE.formatted(title, address));
    }

    private String framedOrigin() {
        return "http://" + FRAMED + host + ":" + port;
    }

    private static void refuse(HttpServerRequest request, String reason) {
        request.response()
                .setStatusCode(403)
                .putHeader("Content-Type", "text/plain; charset=utf-8")
                .end(reason + "\n");
    }

    @Override
    public void close() throws IOException {
        Futures.waitFor(vertx.undeploy(deploymentID()));
    }

    private final class Rewriter implements ProxyInterceptor {
        @Override
        public Future<ProxyResponse> handleProxyRequest(ProxyContext context) {
            // Servers build links from the host, and compare it with a form's origin.
            context.request().setAuthority(context.request().proxiedRequest().authority());
            return context.sendRequest();
        }

        @Override
        public Future<Void> handleProxyResponse(ProxyContext context) {
            policy.impose(context.response().headers(), framedOrigin());
            return context.sendResponse();
        }
    }
}
