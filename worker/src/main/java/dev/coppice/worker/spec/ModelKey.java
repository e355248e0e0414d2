package dev.coppice.worker.spec;

import java.util.Map;

/**
 * A real credential, which only the gateway sees.
 *
 * @param secret the key or access token alone
 * @param headers what the gateway adds to each request, the secret among them
 */
public record ModelKey(String secret, Map<String, String> headers) {
    @Override
    public String toString() {
        return "ModelKey" + headers.keySet();
    }
}
