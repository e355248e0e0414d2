package dev.coppice.orchestrator.outbound;

import dev.coppice.worker.egress.CorporateProxySelector;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** What all HTTP requests that the server makes for itself have in common. */
public final class OutboundRequests {
    private static final Duration LONGEST_RETRY_AFTER = Duration.ofDays(1);

    private OutboundRequests() {}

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

    /** Reads seconds, with or without a fraction, or a date. Anything else asks for no wait. */
    public static Duration retryAfter(@Nullable String header, Instant now) {
        String value = header == null ? "" : header.strip();
        try {
            long millis = value.matches("\\d+(\\.\\d+)?")
                    ? (long) Math.ceil(Double.parseDouble(value) * 1000)
                    : Duration.between(now, DateTimeFormatter.RFC_1123_DATE_TIME.parse(value, Instant::from))
                            .toMillis();
            return Duration.ofMillis(Math.max(0, Math.min(millis, LONGEST_RETRY_AFTER.toMillis())));
        } catch (DateTimeParseException e) {
            return Duration.ZERO;
        }
    }

    /** Describes a failure without the address, which may be secret and which libraries put in their messages. */
    public static String problem(Throwable failure, String peer, Duration limit) {
        Throwable last = failure;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof UnknownHostException) {
                return "the host name does not resolve; check its spelling and the network";
            } else if (cause instanceof SSLException) {
                return "the TLS handshake failed; check the port, and that Java trusts the certificate";
            } else if (cause instanceof TimeoutException) {
                return "no answer within " + limit.toSeconds() + " s; check that " + peer + " is up";
            } else if (cause instanceof ConnectException) {
                return "cannot connect; check the address, any proxy, and that " + peer + " is up";
            }
            last = cause;
        }
        return "the connection failed (" + last.getClass().getSimpleName() + "); check the address and " + peer;
    }
}
