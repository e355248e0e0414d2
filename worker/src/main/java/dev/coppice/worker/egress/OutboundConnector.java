package dev.coppice.worker.egress;

import dev.coppice.worker.spec.RegistryAccess;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.ConnectOptions;
import io.vertx.core.net.JksOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.ProxyOptions;
import io.vertx.core.net.SocketAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Opens an attempt's connections to the outside, only ever to the addresses of a {@link ConnectionRoute}. */
final class OutboundConnector {
    private static final int CONNECT_MILLIS = 10_000;
    private static final int LOOK_UP_THREADS = 8;

    private final Vertx vertx;
    private final HostNetwork network;
    private final @Nullable Path certificates;
    private final int mostConnections;

    // Made on first use, since most turns need few of them.
    private final Map<ClientKind, HttpClient> clients = new EnumMap<>(ClientKind.class);
    private @Nullable WorkerExecutor lookUps;
    private @Nullable NetClient tunnels;

    private enum ClientKind {
        VERBATIM,
        DECODING,
        REGISTRY,
        UNVERIFIED_REGISTRY
    }

    /** Must be used inside a verticle, which closes its clients and threads. {@code mostConnections} is for each host. */
    OutboundConnector(Vertx vertx, HostNetwork network, @Nullable Path certificates, int mostConnections) {
        this.vertx = vertx;
        this.certificates = certificates;
        this.network = network;
        this.mostConnections = mostConnections;
    }

    private HttpClient client(ClientKind kind) {
        return clients.computeIfAbsent(kind, same -> newClient(options(kind)));
    }

    private HttpClientOptions options(ClientKind kind) {
        // Many web servers drop an idle connection after five seconds; model APIs keep theirs much longer.
        HttpClientOptions options = new HttpClientOptions().setKeepAliveTimeout(3);
        return switch (kind) {
            case VERBATIM -> options;
            case DECODING -> options.setKeepAliveTimeout(30).setDecompressionSupported(true);
            case UNVERIFIED_REGISTRY -> options.setTrustAll(true).setVerifyHost(false);
            case REGISTRY ->
                certificates == null
                        ? options
                        : options.setTrustOptions(new JksOptions()
                                .setPath(certificates
                                        .resolve(RegistryAccess.TRUST_STORE)
                                        .toString())
                                .setPassword(RegistryAccess.PASSWORD));
        };
    }

    private HttpClient newClient(HttpClientOptions options) {
        return vertx.httpClientBuilder()
                .with(options.setConnectTimeout(CONNECT_MILLIS)
                        .setTcpKeepAlive(true)
                        .setMaxHeaderSize(HttpRelay.LONGEST_HEAD)
                        .setMaxChunkSize(HttpRelay.LARGEST_CHUNK))
                .with(new PoolOptions().setHttp1MaxSize(mostConnections))
                .withConnectHandler(connection -> connection.exceptionHandler(HttpRelay::logLost))
                .build();
    }

    Future<ConnectionRoute> find(Callable<ConnectionRoute> lookUp) {
        if (lookUps == null) {
            // Threads of its own, so that one attempt's slow names hold up nobody else.
            lookUps = vertx.createSharedWorkerExecutor("egress-" + UUID.randomUUID(), LOOK_UP_THREADS);
        }
        return lookUps.executeBlocking(lookUp, false);
    }

    Future<NetSocket> tunnel(ConnectionRoute route) {
        if (tunnels == null) {
            tunnels = vertx.createNetClient(
                    new NetClientOptions().setConnectTimeout(CONNECT_MILLIS).setTcpKeepAlive(true));
        }
        NetClient client = tunnels;
        return dial(route, 0, address -> {
            CorporateProxy.Hop hop = route.hop();
            ConnectOptions options = new ConnectOptions();
            if (hop == null) {
                options.setRemoteAddress(SocketAddress.inetSocketAddress(address));
            } else {
                options.setHost(route.target().host())
                        .setPort(route.target().port())
                        .setProxyOptions(through(hop, address));
            }
            // A server may speak first, before the other end is ready.
            return client.connect(options).map(NetSocket::pause);
        });
    }

    /** A plain HTTP request whose answer is passed on as it comes. */
    Future<HttpClientRequest> plainRequest(ConnectionRoute route, HttpMethod method, String uri) {
        return request(
                client(ClientKind.VERBATIM),
                route,
                new RequestOptions().setMethod(method).setURI(uri));
    }

    /** The same over TLS, trusting what the user's own tools trust. */
    Future<HttpClientRequest> registryRequest(ConnectionRoute route, boolean verified, HttpMethod method, String uri) {
        return request(
                client(verified ? ClientKind.REGISTRY : ClientKind.UNVERIFIED_REGISTRY),
                route,
                new RequestOptions().setSsl(true).setMethod(method).setURI(uri));
    }

    /** A request whose answer is decompressed, so that it can be metered and masked. */
    Future<HttpClientRequest> decodedRequest(ConnectionRoute route, boolean tls, HttpMethod method, String uri) {
        return request(
                client(ClientKind.DECODING),
                route,
                new RequestOptions().setSsl(tls).setMethod(method).setURI(uri));
    }

    Future<HttpClientRequest> meterRequest(Path socket, HttpMethod method, String uri) {
        return client(ClientKind.VERBATIM)
                .request(new RequestOptions()
                        .setServer(SocketAddress.domainSocketAddress(socket.toString()))
                        .setHost("meter")
                        .setPort(80)
                        .setMethod(method)
                        .setURI(uri));
    }

    private Future<HttpClientRequest> request(HttpClient client, ConnectionRoute route, RequestOptions base) {
        return dial(route, 0, address -> {
            CorporateProxy.Hop hop = route.hop();
            RequestOptions options = new RequestOptions(base)
                    .setHost(route.target().bracketedHost())
                    .setPort(route.target().port())
                    .setFollowRedirects(false);
            return client.request(
                    hop == null
                            ? options.setServer(SocketAddress.inetSocketAddress(address))
                            : options.setProxyOptions(through(hop, address)));
        });
    }

    private <T> Future<T> dial(ConnectionRoute route, int index, Function<InetSocketAddress, Future<T>> connect) {
        CorporateProxy.Hop hop = route.hop();
        int port = (hop == null ? route.target() : hop.server()).port();
        Future<T> connected = connect.apply(
                network.dial(new InetSocketAddress(route.addresses().get(index), port)));
        if (index + 1 == route.addresses().size()) {
            return connected;
        }
        // The first failure says most: later addresses are often of a family that this machine lacks.
        return connected.recover(first -> dial(route, index + 1, connect).recover(later -> Future.failedFuture(first)));
    }

    private static ProxyOptions through(CorporateProxy.Hop hop, InetSocketAddress address) {
        ProxyOptions options = new ProxyOptions()
                .setHost(address.getAddress().getHostAddress())
                .setPort(address.getPort());
        return hop.user() == null ? options : options.setUsername(hop.user()).setPassword(hop.password());
    }
}
