package dev.coppice.worker.egress;

import dev.coppice.worker.spec.Registry;
import io.vertx.core.http.HttpServerRequest;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Decides which requests are reads of the user's registries, and which of those get the credentials. */
record RegistryRules(List<Registry> registries) {

    /** {@code credentials} are the headers to add, if any. */
    record Read(Map<String, String> credentials, boolean verified) {}

    List<Registry> at(HostAndPort target) {
        return registries.stream()
                .filter(registry -> AllowedHostRule.parse(registry.service()).matches(target))
                .toList();
    }

    boolean hasCredentialsAt(HostAndPort target) {
        return at(target).stream().anyMatch(registry -> !registry.headers().isEmpty());
    }

    /** Empty for a request that only the network's own rules can admit. */
    Optional<Read> read(HostAndPort target, boolean tls, HttpServerRequest request, String uri) {
        String path = uri.split("\\?", 2)[0];
        List<Registry> serving = at(target).stream()
                .filter(registry -> registry.usesTls() == tls
                        && registry.isRead(request.method().name(), path))
                // The nearest first. A download may lie beside them all.
                .sorted(Comparator.comparingInt(
                        registry -> path.startsWith(registry.url().getRawPath())
                                ? -registry.url().getRawPath().length()
                                : 0))
                .toList();
        if (serving.isEmpty() || GatewayRouteFilter.override(request).isPresent()) {
            return Optional.empty();
        }
        Registry chosen = serving.stream()
                .filter(registry -> !registry.headers().isEmpty() && registry.hasPackageAt(path))
                .findFirst()
                .orElse(serving.get(0));
        return Optional.of(new Read(chosen.hasPackageAt(path) ? chosen.headers() : Map.of(), chosen.verified()));
    }
}
