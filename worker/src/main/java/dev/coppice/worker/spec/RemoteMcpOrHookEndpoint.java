package dev.coppice.worker.spec;

import java.net.URI;
import java.util.Map;

/** A remote MCP server or hook, which the agent calls through the gateway. Its address and headers may be secret. */
public record RemoteMcpOrHookEndpoint(URI url, Map<String, String> headers) {
    /** Names the server in each of the agent's requests. */
    public static final String HEADER = "Coppice-Server";

    /** Stands for its URL inside. */
    public static final String PATH = "/coppice/server";

    @Override
    public String toString() {
        return "RemoteMcpOrHookEndpoint[" + url.getHost() + "]";
    }
}
