package dev.coppice.orchestrator.forge.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.orchestrator.api.Json;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;

/** What a request to {@code url} brought back. */
record ForgeResponse(URI url, int status, MultiMap headers, Buffer body) {
    String header(String name) {
        return requireNonNullElse(headers.get(name), "");
    }

    JsonNode json() throws ForgeFailure {
        try {
            return Json.MAPPER.readTree(body.getBytes());
        } catch (IOException e) {
            throw new ForgeFailure("the forge's answer is not JSON; check `url` and `kind`", 502);
        }
    }

    /** Where a redirect or a link in it leads. */
    URI resolve(String reference) throws ForgeFailure {
        ForgeFailure malformed = new ForgeFailure(
                "the forge points to an address that is not an HTTP URL; check `url`, and any proxy in front of it",
                502);
        try {
            URI target = url.resolve(new URI(reference));
            if (reference.isBlank()
                    || target.getHost() == null
                    || !target.getScheme().matches("https?")
                    || target.getPort() > 65_535) {
                throw malformed;
            }
            return target;
        } catch (URISyntaxException e) {
            throw malformed;
        }
    }
}
