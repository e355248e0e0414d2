package dev.coppice.worker.egress;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.List;

/** The machine's resolver and interfaces. These are read afresh each time, since a laptop changes networks. */
final class SystemHostNetwork implements HostNetwork {
    @Override
    public List<InetAddress> resolve(String name) throws UnknownHostException {
        return List.of(InetAddress.getAllByName(name));
    }

    @Override
    public List<Subnet> onLink() throws SocketException {
        return NetworkInterface.networkInterfaces()
                .flatMap(device -> device.getInterfaceAddresses().stream())
                .map(own -> link(own.getAddress(), own.getNetworkPrefixLength()))
                .toList();
    }

    static Subnet link(InetAddress own, int prefix) {
        // A tunnel may claim the whole internet as its link.
        int bits = prefix < 8 ? own.getAddress().length * 8 : prefix;
        // DHCPv6 hands out a /128, though the neighbours share its /64.
        return new Subnet(own, Math.min(bits, 64));
    }

    @Override
    public InetSocketAddress dial(InetSocketAddress admitted) {
        return admitted;
    }
}
