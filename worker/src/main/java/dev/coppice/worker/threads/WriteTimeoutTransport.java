package dev.coppice.worker.threads;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.DatagramChannel;
import io.netty.handler.timeout.WriteTimeoutHandler;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.spi.transport.Transport;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Vert.x's usual transport, except that an outgoing connection is closed when its host has stopped reading. Vert.x's own
 * close waits for pending writes, so such a host would keep its socket for ever.
 */
final class WriteTimeoutTransport implements Transport, io.vertx.core.transport.Transport {
    private final Transport nio = NIO.implementation();
    private final Duration limit;

    WriteTimeoutTransport(Duration limit) {
        this.limit = limit;
    }

    @Override
    public ChannelFactory<? extends Channel> channelFactory(boolean domainSocket) {
        return () -> {
            Channel channel = nio.channelFactory(domainSocket).newChannel();
            channel.pipeline().addFirst(new Timeout());
            return channel;
        };
    }

    @Override
    public ChannelFactory<? extends ServerChannel> serverChannelFactory(boolean domainSocket) {
        return nio.serverChannelFactory(domainSocket);
    }

    @Override
    public ChannelFactory<? extends DatagramChannel> datagramChannelFactory() {
        return nio.datagramChannelFactory();
    }

    @Override
    @SuppressWarnings("deprecation")
    public DatagramChannel datagramChannel(io.netty.channel.socket.InternetProtocolFamily family) {
        return nio.datagramChannel(family);
    }

    @Override
    public IoHandlerFactory ioHandlerFactory() {
        return nio.ioHandlerFactory();
    }

    @Override
    public boolean supportsDomainSockets() {
        return nio.supportsDomainSockets();
    }

    @Override
    public java.net.SocketAddress convert(SocketAddress address) {
        return nio.convert(address);
    }

    @Override
    public SocketAddress convert(java.net.SocketAddress address) {
        return nio.convert(address);
    }

    @Override
    public String name() {
        return NIO.name();
    }

    @Override
    public boolean available() {
        return true;
    }

    @Override
    public @Nullable Throwable unavailabilityCause() {
        return null;
    }

    @Override
    public Transport implementation() {
        return this;
    }

    private final class Timeout extends WriteTimeoutHandler {
        Timeout() {
            super(limit.toMillis(), TimeUnit.MILLISECONDS);
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored")
        protected void writeTimedOut(ChannelHandlerContext context) {
            context.fireExceptionCaught(new IOException("the upload has stalled"));
            context.close();
        }

        /** Vert.x drops a connection's handlers when it begins to speak HTTP there. */
        @Override
        public void handlerRemoved(ChannelHandlerContext context) throws Exception {
            super.handlerRemoved(context);
            if (context.channel().isOpen()) {
                context.pipeline().addFirst(new Timeout());
            }
        }
    }
}
