package dev.coppice.worker.egress;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.coppice.worker.spec.Price;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a gateway tells the meter of a call, in one more header.
 *
 * @param addresses those of the {@link ConnectionRoute}, as literals, so that no name is resolved twice
 * @param path as the agent spelled it
 * @param generation whether it asks for generated text, and so is billed even if it is cut
 */
record MeterRequest(
        HostAndPort target,
        List<String> addresses,
        CorporateProxy.@Nullable Hop hop,
        boolean tls,
        String path,
        boolean generation,
        Map<String, Price> prices,
        String ledger) {
    static final String HEADER = "coppice-call";

    /** Marks an answer as the meter's own, for a call that got none. It holds the cause, percent-encoded. */
    static final String FAILURE = "coppice-failure";

    /** The status of such an answer if the provider's certificate is not trusted. */
    static final int BAD_CERTIFICATE = 526;

    private static final ObjectMapper JSON = new ObjectMapper();

    static MeterRequest of(HttpServerRequest request) {
        try {
            return JSON.readValue(Base64.getDecoder().decode(request.getHeader(HEADER)), MeterRequest.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String encode() {
        try {
            return Base64.getEncoder().encodeToString(JSON.writeValueAsBytes(this));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    ConnectionRoute route() throws UnknownHostException {
        List<InetAddress> parsed = new ArrayList<>();
        for (String literal : addresses) {
            parsed.add(InetAddress.getByName(literal));
        }
        return new ConnectionRoute(target, parsed, hop);
    }
}
