package dev.coppice.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A made-up user with a home, a data folder and a repository, who runs the packaged product in a clean environment.
 * Closing it ends its processes and removes its files.
 */
public final class Installation implements AutoCloseable {
    /** A process that has ended since it was listed has no command line. */
    private static final Pattern HOUSEKEEPING = Pattern.compile(
            "(?s)|(setsid -w |/\\S*/)?(du -sk0|git -C) .*|.*/attempts/(trash|setups/\\w+/(files|git|spares))\\b.*");

    private static final String METER = "MeterMain";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static final Set<String> EVERYDAY_OPTIONS = Set.of("--title", "--setup", "--check", "--budget", "--repo");

    private final Account account;
    private final Path root;
    private volatile Path data;
    private final Map<String, String> environment = new HashMap<>();
    private final List<Running> started = new CopyOnWriteArrayList<>();
    private final Repository repository;
    private JsonNode server;
    private volatile long informedServer;

    public Installation() {
        this(Account.current());
    }

    public Installation(Account account) {
        this.account = account;
        root = Product.scratch().resolve("user-" + UUID.randomUUID().toString().substring(0, 8));
        data = root.resolve("data");
        Running.host("mkdir", "-p", home().toString(), data().toString());
        account.own(root);
        environment.put("HOME", home().toString());
        environment.put("COPPICE_HOME", data().toString());
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        environment.put("PATH", home().resolve(".local/bin") + ":/usr/local/bin:/usr/bin:/bin");
        environment.put("LANG", "C");
        // So that no test asks this machine's own systemd to stay awake.
        environment.put("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=" + root.resolve("no-bus"));
        write(home().resolve(".gitconfig"), "[user]\nname = Test User\nemail = user@example.test\n");
        configure("");
        repository = emptyRepository("project");
        repository.commit("README.md", "A project.\n");
    }

    public Path home() {
        return root.resolve("home");
    }

    public Path data() {
        return data;
    }

    /** Where commands run. It has one commit, on main, with a README.md. */
    public Repository repository() {
        return repository;
    }

    public Repository emptyRepository(String name) {
        exec("git", "init", "-q", "-b", "main", home().resolve(name).toString()).ok();
        return new Repository(this, home().resolve(name));
    }

    /** Writes config.yaml: a free port, a grace of one second, and {@code yaml}. */
    public Installation configure(String yaml) {
        write(
                data().resolve("config.yaml"),
                "port: 0\n" + (yaml.contains("grace:") ? "" : "grace: 1s\n") + yaml + "\n");
        informedServer = 0;
        return this;
    }

    /** Sets a variable for later commands; null unsets it. */
    public Installation export(String name, String value) {
        environment.compute(name, (key, old) -> value);
        informedServer = 0;
        return this;
    }

    /** Writes a file as the user. A script becomes executable. */
    public void write(Path file, String text) {
        String script = "mkdir -p \"${0%/*}\" && cat >\"$0\"" + (text.startsWith("#!") ? " && chmod +x \"$0\"" : "");
        start(root, text.getBytes(UTF_8), List.of("/bin/sh", "-c", script, file.toString()))
                .finish()
                .ok();
    }

    /** Puts the real Claude Code under the home, as its own installer does. */
    public Installation installClaude() {
        Path program = home().resolve(".local/share/claude/versions/pinned");
        Path link = home().resolve(".local/bin/claude");
        exec("mkdir", "-p", program.getParent().toString(), link.getParent().toString())
                .ok();
        Running.host("ln", "-L", Product.agents().resolve(".bin/claude").toString(), program.toString());
        exec("ln", "-s", program.toString(), link.toString()).ok();
        return this;
    }

    /** Puts all the real agents on the PATH as links into node_modules, as npm does. */
    public Installation installAgents() {
        Stream.concat(ScriptedAgents.NAMES.stream(), Stream.of("qwen", "copilot"))
                .forEach(agent ->
                        PackageManagers.link(this, agent, Product.agents().resolve(".bin/" + agent)));
        PackageManagers.link(this, "node", Product.node());
        return this;
    }

    /** Runs any program as the user. */
    public Result exec(String... command) {
        return start(root, new byte[0], List.of(command)).finish();
    }

    ProcessBuilder builder(Path directory, List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(
                Stream.concat(account.prefix().stream(), command.stream()).toList());
        builder.directory(directory.toFile()).environment().clear();
        builder.environment().putAll(environment);
        return builder;
    }

    public Running start(Path directory, byte[] stdin, List<String> command) {
        Running running = new Running(builder(directory, command), stdin);
        started.add(running);
        return running;
    }

    /** Starts {@code coppice} in the repository. */
    public Running start(byte[] stdin, String... arguments) {
        // A build that runs in the background ignores SIGINT, and its children would inherit that.
        List<String> command = new ArrayList<>(List.of(
                "/usr/bin/env", "--default-signal=INT", Product.launcher().toString()));
        command.addAll(List.of(arguments));
        return start(repository.path(), stdin, command);
    }

    public Running start(String... arguments) {
        return start(new byte[0], arguments);
    }

    public Result coppice(String... arguments) {
        return start(arguments).finish();
    }

    /** Queues a script for the {@code shell} agent and returns the task's id. */
    public String add(String script, String... options) {
        return addQuickly(script, options)
                .orElseGet(() ->
                        shell("add", script, options).ok().json().path("id").asText());
    }

    /** Runs a script with the {@code shell} agent to its end, whatever that is, and returns the first attempt. */
    public JsonNode run(String script, String... options) {
        return addQuickly(script, options)
                .map(this::awaitEnd)
                .orElseGet(() -> {
                    Result result = shell("run", script, options);
                    JsonNode task = result.json();
                    result.exits(Json.ofAttempts(task, "state").contains("done") ? 0 : 1);
                    return task;
                })
                .at("/attempts/0");
    }

    private Result shell(String verb, String script, String... options) {
        Result result =
                coppice(Stream.of(List.of(verb, "--json", "--agent", "shell"), List.of(options), List.of("--", script))
                        .flatMap(List::stream)
                        .toArray(String[]::new));
        informedServer =
                runningServer().map(found -> found.path("pid").asLong()).orElse(0L);
        return result;
    }

    /** Queues through the API, which is quicker, if a command has already given this server the current variables. */
    private Optional<String> addQuickly(String script, String... options) {
        ObjectNode request =
                Json.object("repo", repository.path().toString(), "agents", List.of("shell"), "prompt", script);
        for (int i = 0; i < options.length; i += 2) {
            if (!EVERYDAY_OPTIONS.contains(options[i])) {
                return Optional.empty();
            }
            request.put(options[i].substring(2), options[i + 1]);
        }
        return runningServer()
                .filter(found -> found.path("pid").asLong() == informedServer)
                .map(found ->
                        Json.parse(api("POST", "/tasks", request)).path("id").asText());
    }

    private Optional<JsonNode> runningServer() {
        return usesOwnData() ? new ApiSocket(data()).ask("GET", "/server") : Optional.empty();
    }

    private boolean usesOwnData() {
        return data().toString().equals(environment.get("COPPICE_HOME"));
    }

    /** The server's {@code url}, {@code token} and {@code pid}. Starts one if none runs. */
    public synchronized JsonNode server() {
        if (server == null || !Processes.runs(server.path("pid").asLong())) {
            server =
                    runningServer().orElseGet(() -> coppice("ui", "--json").ok().json());
        }
        return server;
    }

    /** Calls a route under /api/v1, which is much quicker than a command. */
    public HttpResponse<String> http(String method, String route, String body, String... headers) {
        JsonNode address = server();
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(address.path("url").asText() + "/api/v1" + route))
                .header("Authorization", "Bearer " + address.path("token").asText())
                // Of two with one name, the server takes the first.
                .headers(Stream.concat(Stream.of(headers), Stream.of("Content-Type", "application/json"))
                        .toArray(String[]::new))
                .timeout(Waiting.TIMEOUT)
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        try {
            return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(method + " " + route, e);
        }
    }

    /** As {@link #http}, requiring success. */
    public String api(String method, String route, Object body) {
        HttpResponse<String> response = http(method, route, body.toString());
        assertThat(response.statusCode()).as(response.body()).isLessThan(300);
        return response.body();
    }

    public JsonNode task(String id) {
        return Json.parse(api("GET", "/tasks/" + id, ""));
    }

    public String log(String id) {
        return api("GET", "/tasks/" + id + "/log", "");
    }

    public void awaitLog(String id, String text) {
        Waiting.eventually().until(() -> task(id).path("ended").asBoolean() || log(id).contains(text));
        assertThat(log(id)).as("the log of %s", task(id)).contains(text);
    }

    /** Returns the task once it has ended. */
    public JsonNode awaitEnd(String id) {
        return Waiting.eventually()
                .until(() -> task(id + "?wait=true"), task -> task.path("ended").asBoolean());
    }

    /** SIGKILL for the server and its supervisor, so that none runs until the next command. Sandboxes go on. */
    public void killServer() {
        supervisor().ifPresent(supervisor -> kill(supervisor.pid()));
        crashServer();
    }

    /** SIGKILL for the server alone. */
    public void crashServer() {
        kill(server().path("pid").asLong());
    }

    public Optional<ProcessHandle> supervisor() {
        return ProcessHandle.of(server().path("pid").asLong())
                .flatMap(ProcessHandle::parent)
                .filter(parent -> Processes.commandLine(parent).contains("supervise-server.sh"));
    }

    private static void kill(long pid) {
        ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
        Waiting.eventually().until(() -> !Processes.runs(pid));
    }

    /** Waits for a server to listen, without starting one. */
    public void awaitServer() {
        Waiting.eventually().until(() -> runningServer().isPresent());
    }

    /** Resumes the queue, which an earlier test's failures may have held. */
    void resumeIfRunning() {
        new ApiSocket(data()).ask("POST", "/queue/resume");
    }

    /** For a data folder that is mounted in another namespace. */
    void findDataAt(Path path) {
        data = path;
        export("COPPICE_HOME", path.toString());
    }

    /** Every process of this installation's attempts, in and around their sandboxes. */
    public List<ProcessHandle> attemptProcesses() {
        return Processes.using(root);
    }

    /** The command lines of {@link #attemptProcesses}. */
    public List<String> leftovers() {
        return attemptProcesses().stream().map(Processes::commandLine).toList();
    }

    /** What the server's JVM answers to a diagnostic command. */
    public String jcmd(String command) {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        return exec(jcmd, server().path("pid").asText(), command).ok().out();
    }

    /** The server's meters. One ends a moment after the last agent, once its open calls have their bills. */
    public List<ProcessHandle> meters() {
        return attemptProcesses().stream()
                .filter(process -> Processes.commandLine(process).contains(METER))
                .toList();
    }

    /** As {@link #leftovers}, without the {@link #meters} and the server's housekeeping, which may start at any moment. */
    public List<String> sandboxLeftovers() {
        return leftovers().stream()
                .filter(HOUSEKEEPING.asMatchPredicate().negate())
                .filter(line -> !line.contains(METER))
                .toList();
    }

    /** Ends every attempt's processes at one stroke, as a power cut would. */
    public void killAttempts() {
        Waiting.eventually().until(() -> {
            // Parents first, so that no supervisor lives to record the death of its sandbox.
            List<ProcessHandle> processes = attemptProcesses().stream()
                    .sorted(Comparator.comparingInt(Processes::depth))
                    .toList();
            processes.forEach(ProcessHandle::destroyForcibly);
            return processes.isEmpty();
        });
    }

    @Override
    public void close() {
        // A server in a namespace of its own is found through the process that made it.
        boolean mounted = data.startsWith("/proc");
        if (!mounted) {
            endStarted();
        }
        try {
            stopServer();
        } finally {
            endStarted();
            killAttempts();
            Product.remove(root);
        }
    }

    private void endStarted() {
        started.forEach(running -> running.handle().destroyForcibly());
    }

    private void stopServer() {
        if (usesOwnData()) {
            new ApiSocket(data())
                    .ask("POST", "/server/stop?now=true")
                    .ifPresent(last -> Waiting.eventually()
                            .until(() -> !Processes.runs(last.path("pid").asLong())));
        } else {
            coppice("stop", "--now").ok();
        }
    }
}
