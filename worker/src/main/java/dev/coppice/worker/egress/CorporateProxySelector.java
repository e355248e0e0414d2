package dev.coppice.worker.egress;

import io.vertx.core.net.ProxyOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The proxy for a request that Coppice makes itself, chosen by the same rules as for a sandbox's traffic. */
public final class CorporateProxySelector {
    private CorporateProxySelector() {}

    /** Asks no resolver, since behind a proxy there may be none. Empty means a direct connection. */
    public static Optional<ProxyOptions> forUrl(URI url, Map<String, String> variables) throws IOException {
        boolean secure = url.getScheme().equals("https");
        int port = url.getPort() >= 0 ? url.getPort() : secure ? 443 : 80;
        HostAndPort target = HostAndPort.parse(url.getHost(), port).orElse(new HostAndPort(url.getHost(), port));
        List<InetAddress> addresses = target.isLocalhost()
                ? List.of(InetAddress.getLoopbackAddress())
                : HostAndPort.address(target.host()).stream().toList();
        return new CorporateProxy(variables)
                .hopFor(target, secure, addresses)
                .map(hop -> new ProxyOptions()
                        .setHost(hop.server().host())
                        .setPort(hop.server().port())
                        .setUsername(hop.user())
                        .setPassword(hop.user() == null ? null : hop.password()));
    }
}
