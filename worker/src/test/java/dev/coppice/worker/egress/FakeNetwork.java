package dev.coppice.worker.egress;

import io.netty.util.NetUtil;
import io.vertx.core.Context;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A made-up internet. Whatever address is dialled, the connection goes to the test's own loopback server. */
final class FakeNetwork implements HostNetwork {
    final List<String> resolved = new CopyOnWriteArrayList<>();
    final List<String> dialled = new CopyOnWriteArrayList<>();
    final List<Subnet> links = new CopyOnWriteArrayList<>();
    final Map<String, Integer> portByAddress = new ConcurrentHashMap<>();
    private final Map<String, List<InetAddress>> names = new ConcurrentHashMap<>();
    private final int serverPort;

    FakeNetwork(int serverPort) {
        this.serverPort = serverPort;
    }

    static InetAddress address(String literal) {
        return HostAndPort.address(literal).orElseThrow();
    }

    void name(String name, String... addresses) {
        names.put(name, Stream.of(addresses).map(FakeNetwork::address).toList());
    }

    @Override
    public List<InetAddress> resolve(String name) throws UnknownHostException {
        resolved.add(name);
        if (Context.isOnEventLoopThread() || !names.containsKey(name)) {
            throw new UnknownHostException(name);
        }
        return names.get(name);
    }

    @Override
    public List<Subnet> onLink() {
        return links;
    }

    @Override
    public InetSocketAddress dial(InetSocketAddress admitted) {
        dialled.add(NetUtil.toSocketAddressString(admitted));
        int port = portByAddress.getOrDefault(NetUtil.toAddressString(admitted.getAddress()), serverPort);
        return new InetSocketAddress(address("127.0.0.1"), port);
    }
}
