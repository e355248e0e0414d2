package dev.coppice.worker.egress;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;

/** Name resolution, local interfaces, and the one place where an address becomes a connection. */
interface HostNetwork {
    /** Blocks. */
    List<InetAddress> resolve(String name) throws UnknownHostException;

    /** The networks of this machine's interfaces. Blocks. */
    List<Subnet> onLink() throws IOException;

    /** The socket to open for an address that was admitted. */
    InetSocketAddress dial(InetSocketAddress admitted);
}
