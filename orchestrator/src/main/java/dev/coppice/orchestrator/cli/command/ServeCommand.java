package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.api.ShellVariablesRequest;
import dev.coppice.orchestrator.cli.client.PollDelay;
import dev.coppice.orchestrator.cli.client.ServerStarter;
import dev.coppice.orchestrator.cli.client.StopMarker;
import dev.coppice.orchestrator.cli.render.Terminal;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.install.SupervisorPipe;
import java.io.IOException;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Run the server in the foreground. Other commands start it when they need it.")
final class ServeCommand extends Subcommand {
    private static final int TAKE_OVER_TRIES = 300;

    @Option(names = "--background", hidden = true)
    boolean background;

    @Option(names = "--take-over", description = "Replace a server that runs already. Its attempts go on.")
    boolean takeOver;

    @Override
    int run(CommandContext context) throws IOException {
        SupervisorPipe supervisor = background ? SupervisorPipe.connect() : SupervisorPipe.none();
        Map<String, String> environment = supervisor
                .kept(SupervisorPipe.ENVIRONMENT, ShellVariablesRequest.class)
                .map(ShellVariablesRequest::environment)
                .orElseGet(context::environment);
        CoppiceFolders folders = CoppiceFolders.of(environment);
        for (int tries = takeOver ? TAKE_OVER_TRIES : 1; tries > 0; tries--) {
            if (context.runners()
                    .server()
                    .run(folders, environment, supervisor, server -> announce(context.terminal(), folders, server))) {
                return 0;
            }
            if (takeOver) {
                // The other server may be on its way up, and not listen yet.
                context.client()
                        .connection()
                        .probe()
                        .ifPresentOrElse(other -> new StopCommand().stop(context, other), () -> PollDelay.millis(200));
            }
        }
        if (background) {
            return ServerStarter.ALREADY_RUNNING;
        }
        throw Refusal.unavailable(
                "a server already runs for " + folders.data() + "; use it, or run `coppice stop` first");
    }

    private void announce(Terminal terminal, CoppiceFolders folders, ServerInfo server) {
        StopMarker marker = new StopMarker(folders);
        marker.clear();
        if (!background) {
            Runtime.getRuntime().addShutdownHook(new Thread(marker::set));
        }
        if (json) {
            terminal.json(UiCommand.Address.of(server));
        } else {
            // Not the token: this line often ends up in a log.
            terminal.progress("Coppice " + server.version() + " serves " + server.url() + " (pid " + server.pid()
                    + "). Sign in with `coppice ui`.");
        }
    }
}
