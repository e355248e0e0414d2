package dev.coppice.worker.egress;

import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to reach an admitted target.
 *
 * @param addresses what to dial, in order: the target's judged addresses, or the corporate proxy's
 */
record ConnectionRoute(HostAndPort target, List<InetAddress> addresses, CorporateProxy.@Nullable Hop hop) {
    List<String> secrets() {
        return hop == null ? List.of() : hop.secrets();
    }
}
