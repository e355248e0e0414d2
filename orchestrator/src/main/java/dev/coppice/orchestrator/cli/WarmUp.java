package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TaskRequest;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.List;

/** Loads the classes that a typical command needs, without a server, so that a build can archive them. */
final class WarmUp {
    private WarmUp() {}

    public static void main(String[] arguments) throws IOException {
        Cli.run(
                List.of("run", "--agent", "shell", "-n", "1", "--help"),
                (folders, environment, ready) -> false,
                (request, result, progress) -> 0);
        Json.write(Json.read("{\"attempts\": [{}], \"createdAt\": \"2000-01-01T00:00:00Z\"}", TaskJson.class));
        Json.write(Json.read("{\"environment\": {\"NAME\": \"value\"}}", TaskRequest.class));
        SocketChannel.open(StandardProtocolFamily.UNIX).close();
        Selector.open().close();
    }
}
