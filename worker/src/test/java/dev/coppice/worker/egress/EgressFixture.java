package dev.coppice.worker.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.spec.GatewaySpec;
import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.NetworkSpec;
import dev.coppice.worker.spec.Price;
import dev.coppice.worker.spec.RegistryAccess;
import dev.coppice.worker.spec.RemoteMcpOrHookEndpoint;
import dev.coppice.worker.threads.VertxFactory;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetSocket;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** An egress socket with a made-up network, and one scripted loopback server that stands for every host. */
@Timeout(120)
abstract class EgressFixture {
    final Map<String, RemoteMcpOrHookEndpoint> servers = new HashMap<>();
    static final String PUBLIC = "93.184.216.34";
    static final String KEY = "made-up/key+0001";
    static final String PLACEHOLDER = "placeholder-7c1f";

    static Vertx vertx;

    record Seen(HttpServerRequest request, String body) {
        String header(String name) {
            return request.getHeader(name);
        }

        String uri() {
            return request.uri();
        }
    }

    final RecordingListener listener = new RecordingListener();
    final FakeKeys keys = new FakeKeys(KEY);
    final List<Seen> seen = new CopyOnWriteArrayList<>();
    final List<Throwable> unhandled = new CopyOnWriteArrayList<>();
    final Map<String, String> proxyVariables = new HashMap<>();
    private final List<AutoCloseable> toClose = new ArrayList<>();

    volatile Consumer<HttpServerRequest> server;
    String upstream = "http://model.test";
    RegistryAccess registries = RegistryAccess.NONE;
    List<String> routes = GatewaySpec.DEFAULT_ROUTES;
    FakeNetwork network;
    Egress egress;
    Path socket;
    Ledger ledger;
    MeterServer meterServer;
    MeterProcessHandle meter;

    @BeforeAll
    static void startVertx() {
        vertx = VertxFactory.create(2);
    }

    @AfterAll
    static void stopVertx() {
        vertx.close().await();
    }

    @BeforeEach
    void startServer(@TempDir Path folder) {
        vertx.exceptionHandler(unhandled::add);
        socket = folder.resolve("egress.sock");
        answerWith(request -> request.response().end("hello"));
        network = new FakeNetwork(listen(new HttpServerOptions()));
        network.name("model.test", PUBLIC);
        network.name("site.test", PUBLIC);
        ledger = new Ledger(folder.resolve("ledger.jsonl"));
        meter = startMeter(folder.resolve("meter.sock"));
    }

    /** In this process, so that it dials the made-up network. */
    private MeterProcessHandle startMeter(Path meterSocket) {
        meterServer = new MeterServer(meterSocket, network);
        String deployment = vertx.deployVerticle(meterServer).await();
        toClose.add(() -> vertx.undeploy(deployment).await());
        return new MeterProcessHandle() {
            @Override
            public void retain() {}

            @Override
            public void release() {}

            @Override
            public CompletionStage<Path> socket() {
                return CompletableFuture.completedFuture(meterSocket);
            }
        };
    }

    @AfterEach
    void closeAll() throws Exception {
        Collections.reverse(toClose);
        for (AutoCloseable each : toClose) {
            each.close();
        }
        assertThat(unhandled).isEmpty();
    }

    int listen(HttpServerOptions options) {
        HttpServer http = vertx.createHttpServer(options.setHttp2ClearTextEnabled(false))
                .exceptionHandler(HttpRelay::logLost)
                .requestHandler(request -> server.accept(request))
                .listen(0, "127.0.0.1")
                .await();
        toClose.add(() -> http.close().await());
        return http.actualPort();
    }

    /** Serves every connection to an address with a handler of raw bytes. */
    void serveRaw(String address, Consumer<NetSocket> handler) {
        NetServer raw = vertx.createNetServer()
                .connectHandler(peer -> handler.accept(peer.exceptionHandler(HttpRelay::logLost)))
                .listen(0, "127.0.0.1")
                .await();
        toClose.add(() -> raw.close().await());
        network.portByAddress.put(address, raw.actualPort());
    }

    /** Answers each request once its body has come. */
    void answerWith(Consumer<HttpServerRequest> script) {
        server = request -> request.body().onSuccess(body -> {
            seen.add(new Seen(request, body.toString(ISO_8859_1)));
            script.accept(request);
        });
    }

    void open(NetworkMode mode, String... allow) throws IOException {
        GatewaySpec gateway = upstream == null
                ? null
                : new GatewaySpec(URI.create(upstream), Map.of("big", new Price(1, 10, 0, 0)), null, routes);
        Egress.Options options = new Egress.Options(
                new NetworkSpec(mode, List.of(allow)),
                gateway,
                keys,
                servers,
                registries,
                PLACEHOLDER,
                proxyVariables,
                ledger.file());
        egress = Egress.open(vertx, socket, options, listener, meter, network);
        toClose.add(egress);
    }

    void openGateway() throws IOException {
        open(NetworkMode.NONE);
        egress.serveModel(true);
    }

    RawHttpClient wire() throws IOException {
        RawHttpClient wire = new RawHttpClient(socket);
        toClose.add(wire);
        return wire;
    }

    RawHttpClient.Answer ask(String methodAndUri, String... headers) throws IOException {
        return wire().request(methodAndUri, "", headers).answer();
    }

    RawHttpClient.Answer askModel(String... headers) throws IOException {
        return wire().request("POST /v1/messages", "{\"model\":\"big\"}", headers)
                .answer();
    }
}
