package dev.coppice.worker.egress;

import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.NetworkSpec;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Applies an attempt's rules to a target. A name is resolved once, and the route holds the addresses judged. */
final class TargetRouter {
    private static final int MOST_ADDRESSES = 6;

    private final NetworkMode mode;
    private final List<AllowedHostRule> rules;
    private final CorporateProxy corporate;
    private final HostNetwork network;

    /** The rules do not admit a target. The message says what would. */
    static final class Refused extends IOException {
        Refused(HostAndPort target, String why, String entry) {
            super(target.authority() + " is refused: " + why + ". To admit it, add --allow " + entry);
        }
    }

    TargetRouter(NetworkSpec spec, CorporateProxy corporate, HostNetwork network) {
        this.mode = spec.mode();
        this.rules = spec.allow().stream().map(AllowedHostRule::parse).toList();
        this.corporate = corporate;
        this.network = network;
    }

    NetworkMode mode() {
        return mode;
    }

    /** For a target that the sandbox chose. Blocks. */
    ConnectionRoute admit(HostAndPort target, boolean tunnelled) throws IOException {
        List<AllowedHostRule> matching =
                rules.stream().filter(rule -> rule.matches(target)).toList();
        if (matching.stream().anyMatch(AllowedHostRule::namesOneService)) {
            return trust(target, tunnelled);
        }
        if (matching.isEmpty() && mode != NetworkMode.PUBLIC) {
            // Before any look-up, since a query for a made-up name carries data out.
            boolean named =
                    !target.isLocalhost() && HostAndPort.address(target.host()).isEmpty();
            throw new Refused(
                    target, "the network mode is " + mode.label(), named ? target.label() : target.authority());
        }
        List<InetAddress> all = lookUp(target);
        Optional<CorporateProxy.Hop> hop = corporate.hopFor(target, tunnelled, all);
        if (hop.isPresent() && all.isEmpty() && matching.isEmpty()) {
            throw new Refused(target, "this machine cannot resolve it, so it may not be public", target.label());
        }
        List<Subnet> onLink = network.onLink();
        List<InetAddress> open = all.stream()
                .filter(address -> PublicAddressCheck.isPublic(address, onLink))
                .toList();
        // A corporate proxy picks the address itself, so then every one must pass.
        if (open.size() < all.size() && (open.isEmpty() || hop.isPresent())) {
            throw new Refused(target, "its address is not public", target.authority());
        }
        return route(target, open, hop);
    }

    /** For a service that the user named, wherever it is. Blocks. */
    ConnectionRoute trust(HostAndPort target, boolean tunnelled) throws IOException {
        List<InetAddress> addresses = lookUp(target);
        return route(target, addresses, corporate.hopFor(target, tunnelled, addresses));
    }

    private ConnectionRoute route(HostAndPort target, List<InetAddress> addresses, Optional<CorporateProxy.Hop> hop)
            throws UnknownHostException {
        List<InetAddress> toDial = hop.map(proxy -> lookUp(proxy.server())).orElse(addresses);
        if (toDial.isEmpty()) {
            throw new UnknownHostException(
                    hop.map(proxy -> "the name of the proxy " + proxy).orElse("the name") + " does not resolve");
        }
        return new ConnectionRoute(target, toDial.stream().limit(MOST_ADDRESSES).toList(), hop.orElse(null));
    }

    private List<InetAddress> lookUp(HostAndPort target) {
        Stream<String> literals =
                target.isLocalhost() ? Stream.of(target.host(), "127.0.0.1", "::1") : Stream.of(target.host());
        List<InetAddress> known = literals.flatMap(literal -> HostAndPort.address(literal).stream())
                .distinct()
                .toList();
        try {
            return known.isEmpty() ? network.resolve(target.host()) : known;
        } catch (UnknownHostException e) {
            return List.of();
        }
    }
}
