package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.cli.client.ApiClient;
import java.io.IOException;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(description = "Print the web UI's sign-in URL, and open it.")
final class UiCommand extends Subcommand {
    /** What {@code --json} prints here and for {@code serve}. */
    record Address(String url, String token, long pid) {
        static Address of(ServerInfo server) {
            return new Address(server.url(), server.token(), server.pid());
        }
    }

    @Override
    int run(CommandContext context) {
        if (json) {
            context.terminal().json(Address.of(context.client().connection().server()));
            return 0;
        }
        ApiClient client = context.client();
        context.terminal().result(client.signInUrl("/"));
        // Without a display, xdg-open would start a text browser in the background.
        if (Stream.of("DISPLAY", "WAYLAND_DISPLAY")
                .anyMatch(name -> !context.environment().getOrDefault(name, "").isEmpty())) {
            open(context, client.singleUseUrl());
        }
        return 0;
    }

    private static void open(CommandContext context, String url) {
        ProcessBuilder opener = new ProcessBuilder("xdg-open", url)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD);
        opener.environment().clear();
        opener.environment().putAll(context.environment());
        try {
            opener.start().getOutputStream().close();
        } catch (IOException e) {
            context.terminal().progress("xdg-open is not installed; open the URL in your browser.");
        }
    }
}
