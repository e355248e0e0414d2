package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.cli.client.PollDelay;
import dev.coppice.orchestrator.cli.client.ServerConnection;
import dev.coppice.orchestrator.cli.render.TerminalFormat;
import dev.coppice.orchestrator.cli.service.ServiceUnit;
import dev.coppice.orchestrator.cli.service.Systemctl;
import dev.coppice.orchestrator.error.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Keep the server running as a systemd user service.")
final class ServiceCommand extends Subcommand {
    private static final Duration START_TIMEOUT = Duration.ofMinutes(2);

    record Report(String file, boolean installed, String unit) {}

    @Parameters(
            arity = "0..1",
            paramLabel = "install|remove|print",
            description = "install writes the unit and starts it now and at each login; print only shows it.")
    String action = "";

    @Override
    int run(CommandContext context) {
        ServiceUnit unit = new ServiceUnit(context.folders(), context.environment());
        String message;
        try {
            message = switch (action) {
                case "install" -> install(context, unit);
                case "remove", "uninstall" -> remove(context, unit);
                case "print" -> unit.text().stripTrailing();
                default -> throw noSuchAction("service", action, "install", "remove", "print");
            };
        } catch (IOException e) {
            throw Refusal.unavailable("cannot change " + unit.file() + " (" + TerminalFormat.cause(e)
                    + "); check its folder's permissions");
        }
        if (json) {
            context.terminal().json(new Report(unit.file().toString(), unit.isInstalled(), unit.text()));
        } else {
            context.terminal().result(message);
        }
        return 0;
    }

    private static String install(CommandContext context, ServiceUnit unit) throws IOException {
        // First, so that nothing is written where there is no systemd.
        Systemctl.run(context.environment(), "daemon-reload");
        Files.createDirectories(unit.file().getParent());
        Files.writeString(unit.file(), unit.text());
        Systemctl.run(context.environment(), "enable", ServiceUnit.NAME);
        ServerConnection connection = context.client().connection();
        long before = connection.probe().map(ServerInfo::pid).orElse(0L);
        Systemctl.run(context.environment(), "restart", ServiceUnit.NAME);
        long began = System.nanoTime();
        while (connection.probe().filter(server -> server.pid() != before).isEmpty()) {
            if (System.nanoTime() - began > START_TIMEOUT.toNanos()) {
                throw Refusal.unavailable(
                        "the service is installed but does not answer; see `journalctl --user -u coppice`");
            }
            PollDelay.millis(100);
        }
        context.client().handOverVariables();
        return "Installed " + unit.file() + ". The server runs now and at each login.\n"
                + "To keep it running while you are logged out: loginctl enable-linger";
    }

    private static String remove(CommandContext context, ServiceUnit unit) throws IOException {
        if (!unit.isInstalled()) {
            return "The service is not installed.";
        }
        Systemctl.run(context.environment(), "disable", "--now", ServiceUnit.NAME);
        Files.deleteIfExists(unit.file());
        Systemctl.run(context.environment(), "daemon-reload");
        return "Removed the service. Running attempts go on, and the next command starts a server.";
    }
}
