package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.cli.client.ApiClient;
import dev.coppice.orchestrator.cli.client.ServerConnection;
import dev.coppice.orchestrator.cli.mcp.StdioServer;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import picocli.CommandLine.Command;

@Command(description = "Let another agent queue and read tasks: an MCP server on stdin and stdout.")
final class McpCommand extends Subcommand {
    @Override
    int run(CommandContext context) {
        // Calls run in parallel and outlast servers, so each has its own connection.
        StdioServer.serve(
                System.in,
                new FileOutputStream(FileDescriptor.out),
                () -> new ApiClient(
                        new ServerConnection(context.folders(), context.environment(), context.terminal())));
        return 0;
    }
}
