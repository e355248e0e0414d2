package dev.coppice.orchestrator.agents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.worker.spec.AgentSetup;
import dev.coppice.worker.spec.RemoteMcpOrHookEndpoint;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Points an MCP server or hook with a URL at the gateway, which alone knows its address and headers. */
record RemoteMcpAndHookRewriter(
        AgentStartupSettings settings, ConfiguredSandboxAccess grants, CollectedAgentSetup setup) {
    static Optional<String> urlKey(JsonNode entry) {
        return Stream.of("httpUrl", "url")
                .filter(key -> entry.path(key).isTextual())
                .findFirst();
    }

    /** Returns why it cannot be relayed, if so. */
    Optional<String> relay(String id, ObjectNode entry, VariableExpander references) {
        String urlKey = urlKey(entry).orElseThrow();
        if (entry.has("headersHelper")
                || entry.has("http_headers_helper")
                || entry.path("oauth").isObject()
                || entry.has("authProviderType")) {
            return Optional.of("it signs in by OAuth or a helper, whose tokens stay outside; give it a header instead");
        }
        Map<String, String> given = headers(entry);
        Map<String, String> headers = new TreeMap<>();
        given.forEach((name, value) -> references.filled(value).ifPresent(text -> headers.put(name, text)));
        Optional<String> url = references.filled(entry.get(urlKey).asText());
        if (url.isEmpty() || headers.size() < given.size()) {
            return Optional.of(String.join(
                            " or ",
                            VariableExpander.names(entry.get(urlKey).asText() + given.values()).stream()
                                    .filter(name -> settings.variable(name).isEmpty())
                                    .toList())
                    + " is not set");
        }
        Optional<URI> address = address(url.get());
        if (address.isEmpty()) {
            return Optional.of("its URL is not of the form http[s]://HOST/PATH");
        }
        if (!grants.reaches().test(address.get())) {
            return Optional.of(
                    "the task has no network; add " + address.get().getAuthority() + " to its allowed hosts (--allow)");
        }
        setup.servers().put(id, new RemoteMcpOrHookEndpoint(address.get(), headers));
        entry.remove(List.of("url", "httpUrl", "headers", "http_headers", "env_http_headers", "bearer_token_env_var"));
        entry.put(urlKey, AgentSetup.GATEWAY + RemoteMcpOrHookEndpoint.PATH);
        entry.putObject(references.file().path().toString().endsWith(".toml") ? "http_headers" : "headers")
                .put(RemoteMcpOrHookEndpoint.HEADER, id)
                .put("Coppice-Key", AgentSetup.KEY);
        return Optional.empty();
    }

    private static Optional<URI> address(String url) {
        try {
            return Optional.of(new URI(url))
                    .filter(uri -> uri.getHost() != null
                            && uri.getUserInfo() == null
                            && String.valueOf(uri.getScheme()).matches("https?"));
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }

    private Map<String, String> headers(ObjectNode entry) {
        Map<String, String> headers = new TreeMap<>();
        Stream.of("headers", "http_headers")
                .flatMap(key -> entry.path(key).propertyStream())
                .forEach(
                        header -> headers.put(header.getKey(), header.getValue().asText()));
        entry.path("env_http_headers")
                .propertyStream()
                .filter(header -> settings.variable(header.getValue().asText()).isPresent())
                .forEach(header ->
                        headers.put(header.getKey(), "${" + header.getValue().asText() + "}"));
        if (entry.has("bearer_token_env_var")) {
            headers.put(
                    "Authorization",
                    "Bearer ${" + entry.get("bearer_token_env_var").asText() + "}");
        }
        return headers;
    }
}
