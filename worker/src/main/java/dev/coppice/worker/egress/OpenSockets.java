package dev.coppice.worker.egress;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An attempt's open sockets, so that all can be cut at once. Vert.x's own close first waits for pending writes, for
 * ever if the peer has stopped reading, and so do its shutdown and reset. Closing the whole server or
 * client does not wait, but skips a connection that is closing already. So this class alone reaches
 * beneath Vert.x to Netty.
 */
final class OpenSockets {
    private static final Logger LOG = LoggerFactory.getLogger(OpenSockets.class);

    private final Set<Channel> incoming = ConcurrentHashMap.newKeySet();
    private final Set<Channel> outgoing = ConcurrentHashMap.newKeySet();
    private volatile boolean ended;

    int incoming() {
        return incoming.size();
    }

    void addIncoming(HttpConnection connection) {
        connection.exceptionHandler(OpenSockets::logLost);
        add(incoming, channel(connection));
    }

    void addOutgoing(HttpConnection connection) {
        connection.exceptionHandler(OpenSockets::logLost);
        add(outgoing, channel(connection));
    }

    void addOutgoing(NetSocket socket) {
        add(outgoing, channel(socket));
    }

    void cutAll() {
        ended = true;
        incoming.forEach(OpenSockets::close);
        outgoing.forEach(OpenSockets::close);
    }

    static void cut(HttpConnection connection) {
        close(channel(connection));
    }

    /** Peers hang up all the time, so this is logged only for debugging. */
    static void logLost(Throwable cause) {
        LOG.debug("A connection of a sandbox was lost: {}", RemoteTextSanitizer.cause(cause));
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void add(Set<Channel> open, Channel channel) {
        open.add(channel);
        channel.closeFuture().addListener(ignored -> open.remove(channel));
        if (ended) {
            close(channel);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private static void close(Channel channel) {
        // From the head of the pipeline, past every handler that would wait. A closed channel has none.
        ChannelHandlerContext first = channel.pipeline().firstContext();
        if (first != null) {
            first.close();
        }
    }

    private static Channel channel(Object connection) {
        return ((ConnectionBase) connection).channel();
    }
}
