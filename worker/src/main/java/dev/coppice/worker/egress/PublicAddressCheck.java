package dev.coppice.worker.egress;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Tells the public internet from everything else. */
final class PublicAddressCheck {
    private static final Subnet GLOBAL_IPV6 = subnet("2000::/3");
    private static final Subnet NAT64 = subnet("64:ff9b::/96");
    private static final List<Subnet> SPECIAL = Stream.of(
                    "0.0.0.0/8", // this machine
                    "10.0.0.0/8", // private
                    "100.64.0.0/10", // carrier-grade NAT, and mesh VPNs
                    "127.0.0.0/8", // loopback
                    "168.63.129.16/32", // Azure's host agent
                    "169.254.0.0/16", // link-local, and cloud metadata
                    "172.16.0.0/12", // private
                    "192.0.0.0/24", // protocol assignments
                    "192.0.2.0/24", // documentation
                    "192.88.99.0/24", // 6to4 relays
                    "192.168.0.0/16", // private
                    "198.18.0.0/15", // benchmarking
                    "198.51.100.0/24", // documentation
                    "203.0.113.0/24", // documentation
                    "224.0.0.0/3", // multicast, reserved, broadcast
                    "2001::/23", // protocol assignments, Teredo among them
                    "2001:db8::/32", // documentation
                    "2002::/16", // 6to4
                    "3fff::/20") // documentation
            .map(PublicAddressCheck::subnet)
            .toList();

    private PublicAddressCheck() {}

    /** {@code onLink} holds the networks of this machine's own interfaces. */
    static boolean isPublic(InetAddress address, List<Subnet> onLink) {
        byte[] bytes = address.getAddress();
        InetAddress plain = HostAndPort.address(bytes);
        if (NAT64.contains(plain)) {
            // On an IPv6-only network this is how every IPv4 host looks, so the address inside decides.
            return isPublic(HostAndPort.address(Arrays.copyOfRange(bytes, 12, 16)), onLink);
        }
        return (plain instanceof Inet4Address || GLOBAL_IPV6.contains(plain))
                && Stream.concat(SPECIAL.stream(), onLink.stream()).noneMatch(subnet -> subnet.contains(plain));
    }

    private static Subnet subnet(String cidr) {
        return Subnet.parse(cidr).orElseThrow();
    }
}
