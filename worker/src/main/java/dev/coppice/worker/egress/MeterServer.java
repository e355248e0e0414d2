package dev.coppice.worker.egress;

import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.SocketAddress;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Sends the gateways' calls to their providers, and writes each one's bill to its turn's {@link Ledger}. A provider bills a
 * call whether or not its answer is read, so this reads on when the server has crashed.
 */
final class MeterServer extends VerticleBase {
    private static final int MOST_CONNECTIONS = 16 * EgressServer.MOST_CONNECTIONS;

    /** Long enough for the last events of an answer, and to learn whether the server has crashed. */
    private static final long MILLIS_TO_READ_ON = 1000;

    private final Path socket;
    private final HostNetwork network;
    private final Set<Future<?>> open = new HashSet<>();
    private boolean finishing;
    private boolean serverCrashed;

    MeterServer(Path socket, HostNetwork network) {
        this.socket = socket;
        this.network = network;
    }

    @Override
    public Future<?> start() {
        OutboundConnector outbound = new OutboundConnector(vertx, network, null, MOST_CONNECTIONS);
        HttpServerOptions options = HttpRelay.serverOptions().setMaxHeaderSize(4 * HttpRelay.LONGEST_HEAD);
        return vertx.createHttpServer(options)
                .connectionHandler(connection -> connection.exceptionHandler(HttpRelay::logLost))
                .exceptionHandler(HttpRelay::logLost)
                .requestHandler(request -> handle(request, outbound))
                .listen(SocketAddress.domainSocketAddress(socket.toString()));
    }

    private void handle(HttpServerRequest request, OutboundConnector outbound) {
        if (finishing) {
            request.connection().close();
            return;
        }
        request.pause();
        MeteredCall call = new MeteredCall(vertx, outbound, request, MeterRequest.of(request));
        Future<Void> ended = call.run();
        request.response().closeHandler(ignored -> {
            call.readOn();
            long timer = vertx.setPeriodic(MILLIS_TO_READ_ON, tick -> cutUnlessAwaited(call));
            ended.onComplete(result -> vertx.cancelTimer(timer));
        });
        open.add(ended);
        ended.onComplete(result -> open.remove(ended));
    }

    /** For a call whose gateway has left. Only the server after a crash still wants its bill. */
    private void cutUnlessAwaited(MeteredCall call) {
        Future<Boolean> unwanted = serverCrashed && call.isSent()
                ? vertx.executeBlocking(call.ledger()::isClosed, false)
                : Future.succeededFuture(true);
        unwanted.onSuccess(cut -> {
            if (cut) {
                call.cut();
            }
        });
    }

    /** Takes no more calls, and completes when those that are open have their bills. */
    CompletableFuture<Void> finish(boolean crashed) {
        CompletableFuture<Void> finished = new CompletableFuture<>();
        context.runOnContext(ignored -> {
            finishing = true;
            serverCrashed = crashed;
            Future.join(List.copyOf(open)).onComplete(all -> finished.complete(null));
        });
        return finished;
    }
}
