package dev.coppice.orchestrator.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.cli.client.ApiClient;
import dev.coppice.orchestrator.cli.client.ServerConnection;
import dev.coppice.orchestrator.cli.render.Terminal;
import dev.coppice.orchestrator.cli.runner.InProcessRunners;
import dev.coppice.orchestrator.cli.runner.ServerRunner;
import dev.coppice.orchestrator.cli.starter.DemoProject;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.install.SupervisorPipe;
import dev.coppice.orchestrator.install.Version;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.threads.DaemonThreads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs the commonest commands against canned answers, so that a build can archive the classes that they need. */
final class ClassArchiveTraining {
    private static final String SERVER = """
            {"version": "%s", "pid": 1, "running": 0, "wantedVariables": ["HOME"], "missingVariables": []}""".formatted(Version.current());
    private static final String TASK = """
            {"id": "1", "title": "A task", "repo": "/repo", "network": "none", "warnings": [],
             "createdAt": "2000-01-01T00:00:00.001Z",
             "attempts": [{"id": "1.1", "agent": "shell", "state": "done", "diff": {"files": 1}, "workedSeconds": 61.0,
                           "turns": [{"number": 1, "kind": "task", "commits": [{"id": "0", "subject": "A commit"}]}],
                           "startedAt": "2000-01-01T00:00:00Z", "endedAt": "2000-01-01T00:01:01Z"}]}""";

    private ClassArchiveTraining() {}

    static void run() throws IOException {
        // Not java.io.tmpdir, which may be too long for a socket's name.
        Path home = Files.createTempDirectory(Path.of("/tmp"), "coppice");
        Map<String, String> environment = Map.of("HOME", home.toString(), "COPPICE_HOME", home.toString());
        CoppiceFolders folders = CoppiceFolders.of(environment);
        Files.createDirectories(folders.run());
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            listener.bind(UnixDomainSocketAddress.of(folders.socket()));
            DaemonThreads.start("coppice-warm-up", () -> answer(listener));
            for (String command : List.of("list --limit 1", "list --limit 1 --json", "add --agent shell -n 1 true")) {
                Cli.dispatch(
                        List.of(command.split(" ")),
                        CommandContext.of(
                                Terminal.standard(),
                                environment,
                                new InProcessRunners(
                                        (where, variables, supervisor, ready) -> false,
                                        (request, result, progress) -> 0,
                                        (place, shell, task, progress) -> List.of(),
                                        (request, progress) -> {})));
            }
        } finally {
            FileTrees.delete(home);
        }
    }

    /** Starts a real server on a throwaway folder, and runs one script there if this machine can. */
    static void runServer(ServerRunner server) throws IOException {
        Path home = Files.createTempDirectory(Path.of("/tmp"), "coppice");
        Map<String, String> environment = Map.of(
                "HOME",
                home.toString(),
                "COPPICE_HOME",
                home.resolve("data").toString(),
                "PATH",
                ProgramFinder.SYSTEM_PATH);
        CoppiceFolders folders = CoppiceFolders.of(environment);
        Files.writeString(
                FileTrees.createPrivate(folders.config()).resolve("config.yaml"), "port: 0\nkeepAwake: false\n");
        try {
            server.run(folders, environment, new SupervisorPipe("", OutputStream.nullOutputStream(), true), ready -> {
                ApiClient client = new ApiClient(new ServerConnection(folders, environment, Terminal.standard()));
                runScript(client, folders);
                client.tasks(1);
                client.connection().sendOnce("/server/stop?now=true", null);
            });
        } finally {
            FileTrees.delete(home);
        }
    }

    private static void runScript(ApiClient client, CoppiceFolders folders) {
        try {
            TaskJson task = client.add(TaskRequest.of(Map.of(
                    "repo",
                    DemoProject.sample(folders.data()).toString(),
                    "agents",
                    List.of("shell"),
                    "prompt",
                    "echo done | tee result",
                    "network",
                    "none")));
            client.log(client.taskAfterWaiting(task.id()).id(), 0, false, false);
        } catch (IOException | Refusal cannot) {
            // With no git or sandbox yet, the archive holds fewer classes.
        }
    }

    private static void answer(ServerSocketChannel listener) {
        // With every field, as a server sends it.
        String task = Json.write(Json.read(TASK, TaskJson.class));
        while (listener.isOpen()) {
            try (SocketChannel client = listener.accept()) {
                String request = new BufferedReader(Channels.newReader(client, UTF_8)).readLine();
                String body =
                        request.contains("/server") ? SERVER : request.startsWith("GET") ? "[" + task + "]" : task;
                client.write(UTF_8.encode("HTTP/1.1 200 OK\r\nContent-Length: " + body.length() + "\r\n\r\n" + body));
            } catch (IOException closed) {
                return;
            }
        }
    }
}
