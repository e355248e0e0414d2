package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.cli.command.Cli;
import dev.coppice.orchestrator.cli.runner.InProcessRunners;
import java.util.List;

/** The entry point of every command, the server included. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        // By default Java starts each program through a helper, which costs a second start
        // and fails once the system has updated Java. Java 25 deprecates the direct way.
        if (Runtime.version().feature() < 25) {
            System.setProperty("jdk.lang.Process.launchMechanism", "VFORK");
        }
        // Lambdas, since a method reference would load the server's classes for every command.
        System.exit(Cli.run(
                List.of(arguments),
                new InProcessRunners(
                        (folders, environment, supervisor, ready) ->
                                supervisor.gaveUp().isPresent()
                                        ? CrashLoopNotifier.send(folders, environment, supervisor)
                                        : Server.run(folders, environment, supervisor, ready),
                        (request, result, progress) -> new ShellLauncher(request, result, progress).run(),
                        (folders, environment, task, progress) ->
                                TrialLauncher.run(folders, environment, task, progress),
                        (request, progress) -> WorkerDaemonLauncher.run(request, progress))));
    }
}
