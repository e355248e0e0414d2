package dev.coppice.orchestrator.outbound;

import dev.coppice.worker.egress.CorporateProxySelector;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;

/** The options of the HTTP requests that the server makes for itself. */
public final class OutboundRequestOptions {
    private OutboundRequestOptions() {}

    /** Through the proxy that {@code environment} names. Fails if a proxy variable is unusable. */
    public static RequestOptions to(HttpMethod method, URI url, Duration limit, Map<String, String> environment)
            throws IOException {
        boolean secure = url.getScheme().equals("https");
        String path = url.getRawPath().isEmpty() ? "/" : url.getRawPath();
        RequestOptions options = new RequestOptions()
                .setMethod(method)
                .setSsl(secure)
                .setHost(url.getHost())
                .setPort(port(url))
                .setURI(url.getRawQuery() == null ? path : path + "?" + url.getRawQuery())
                .setConnectTimeout(limit.toMillis())
                .putHeader("User-Agent", "Coppice");
        CorporateProxySelector.forUrl(url, environment).ifPresent(options::setProxyOptions);
        return options;
    }

    public static int port(URI url) {
        return url.getPort() >= 0 ? url.getPort() : url.getScheme().equals("https") ? 443 : 80;
    }
}
