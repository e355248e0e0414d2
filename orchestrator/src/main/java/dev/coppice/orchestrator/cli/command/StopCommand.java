package dev.coppice.orchestrator.cli.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.cli.client.PollDelay;
import dev.coppice.orchestrator.cli.client.StopMarker;
import dev.coppice.orchestrator.cli.render.TerminalFormat;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.ServerSupervisorControl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Stop the server. Running attempts go on, and the next server collects them.")
final class StopCommand extends Subcommand {
    private static final Duration STOP_TIMEOUT = Duration.ofMinutes(3);

    /** {@code running} counts the attempts that go on without a server. */
    record Stopped(boolean stopped, int running) {}

    @Option(names = "--now", description = "Also cancel the attempts that are running.")
    boolean now;

    @Override
    int run(CommandContext context) {
        Optional<ServerInfo> server = context.client().connection().probe();
        Optional<ProcessHandle> supervisor = new ServerSupervisorControl(context.folders()).running();
        int running = server.map(found -> stop(context, found)).orElse(0);
        // Between a crash and the next server, only the supervisor is there to stop.
        supervisor.ifPresent(process -> {
            new StopMarker(context.folders()).set();
            List<ProcessHandle> all =
                    Stream.concat(process.children(), Stream.of(process)).toList();
            process.destroy();
            all.forEach(StopCommand::awaitExit);
        });
        boolean stopped = server.isPresent() || supervisor.isPresent();
        if (json) {
            context.terminal().json(new Stopped(stopped, running));
        } else if (!stopped) {
            context.terminal().result("No server is running.");
        } else if (now && server.isPresent() && server.get().running() > 0) {
            context.terminal()
                    .result("The server has stopped, and cancelled "
                            + TerminalFormat.count(server.get().running(), "attempt") + ".");
        } else if (running == 0) {
            context.terminal().result("The server has stopped.");
        } else {
            context.terminal()
                    .result("The server has stopped. " + TerminalFormat.count(running, "attempt")
                            + (running == 1 ? " keeps" : " keep")
                            + " running within the budget, cut off from the model and the proxy"
                            + " until the next command starts a server.");
        }
        return 0;
    }

    int stop(CommandContext context, ServerInfo server) {
        Optional<ProcessHandle> process = ProcessHandle.of(server.pid());
        new StopMarker(context.folders()).set();
        ServerInfo last = context.client()
                .connection()
                .sendOnce("/server/stop?now=" + now, null)
                .map(response -> response.as(ServerInfo.class))
                .orElse(server);
        process.ifPresent(StopCommand::awaitExit);
        return now ? 0 : last.running();
    }

    private static void awaitExit(ProcessHandle process) {
        long began = System.nanoTime();
        while (isAlive(process)) {
            if (System.nanoTime() - began > STOP_TIMEOUT.toNanos()) {
                throw Refusal.unavailable(
                        "the server is still stopping; if it is stuck, run `kill -9 " + process.pid() + "`");
            }
            PollDelay.millis(20);
        }
    }

    // In a container whose first process reaps nothing, a dead server stays a zombie, which Java calls alive.
    private static boolean isAlive(ProcessHandle process) {
        try {
            String status = Files.readString(Path.of("/proc/" + process.pid() + "/status"), ISO_8859_1);
            return process.isAlive() && !(status.contains("State:\tZ") && status.contains("Threads:\t1\n"));
        } catch (IOException e) {
            return false;
        }
    }
}
