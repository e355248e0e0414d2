package dev.coppice.e2e.forge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Loopback;
import dev.coppice.e2e.harness.Product;
import dev.coppice.e2e.harness.Running;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** The real Gitea that {@code COPPICE_GITEA} names, on loopback. The bot is a plain collaborator. */
final class Gitea implements Site {
    private static final String PROGRAM = System.getenv("COPPICE_GITEA");
    private static final String PASSWORD = "made-up-password";
    private static final String REPO = "/repos/" + PROJECT;
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    // Gitea refuses to run as root.
    private final Installation owner = new Installation(Account.ORDINARY).export("USER", "forge");
    private final Front front = new Front(this::forward);
    private final Map<Person, String> tokens = new HashMap<>();
    private final String origin = "http://127.0.0.1:" + Loopback.freePort();
    private final long label;

    Gitea() {
        Path folder = owner.home().resolve("gitea");
        owner.write(folder.resolve("app.ini"), """
                WORK_PATH=%s
                [server]
                HTTP_ADDR=127.0.0.1
                HTTP_PORT=%d
                ROOT_URL=%s/
                LOCAL_ROOT_URL=%s/
                OFFLINE_MODE=true
                DISABLE_SSH=true
                [database]
                DB_TYPE=sqlite3
                SQLITE_JOURNAL_MODE=WAL
                SQLITE_TIMEOUT=60000
                [security]
                INSTALL_LOCK=true
                PASSWORD_HASH_ALGO=pbkdf2_v1
                [api]
                MAX_RESPONSE_ITEMS=4
                [log]
                LEVEL=Error
                [cron]
                ENABLED=false
                [cron.update_checker]
                ENABLED=false
                """.formatted(
                        folder, URI.create(origin).getPort(), front.origin(), origin));
        Path given = Path.of(PROGRAM);
        String program = Product.readable(given.getParent().getParent())
                .resolve("bin/gitea")
                .toString();
        String settings = folder.resolve("app.ini").toString();
        owner.exec(program, "-c", settings, "migrate").ok();
        owner.exec(
                        program,
                        "-c",
                        settings,
                        "admin",
                        "user",
                        "create",
                        "--admin",
                        "--username",
                        "ann",
                        "--password",
                        PASSWORD,
                        "--email",
                        "ann@example.test",
                        "--must-change-password=false")
                .ok();
        Running server = owner.start(folder, new byte[0], List.of(program, "-c", settings, "web"));
        Waiting.eventually()
                .ignoreExceptions()
                .until(() -> !server.handle().isAlive()
                        || send(request("GET", "/api/healthz", new byte[0])).statusCode() == 200);
        assertThat(server.handle().isAlive()).as(server.out() + server.err()).isTrue();
        Stream.of(Person.values()).forEach(this::addUser);
        call(Person.ANN, "POST", "/user/repos", "name", "shop", "default_branch", "main");
        call(Person.ANN, "PUT", REPO + "/collaborators/bot", "permission", "write");
        label = call(Person.ANN, "POST", REPO + "/labels", "name", LABEL, "color", "#00aa00")
                .path("id")
                .asLong();
    }

    static void requireInstalled() {
        assertThat(PROGRAM)
                .as("run the tests with bin/test, which sets COPPICE_GITEA")
                .isNotBlank();
        if (PROGRAM.equals("none")) {
            System.err.println("NOT RUN, for lack of a real Gitea: the forge scenario on it");
        }
        Assumptions.assumeFalse(PROGRAM.equals("none"));
    }

    private void addUser(Person person) {
        String name = person.login();
        if (person != Person.ANN) {
            call(
                    Person.ANN,
                    "POST",
                    "/admin/users",
                    "username",
                    name,
                    "email",
                    name + "@example.test",
                    "password",
                    PASSWORD,
                    "must_change_password",
                    false);
        }
        List<String> scopes =
                person == Person.ANN ? List.of("all") : List.of("write:repository", "write:issue", "read:user");
        tokens.put(
                person,
                call(person, "POST", "/users/" + name + "/tokens", "name", "test", "scopes", scopes)
                        .path("sha1")
                        .asText());
    }

    private JsonNode call(Person by, String method, String route, Object... fields) {
        HttpResponse<byte[]> response = attempt(by, method, route, fields);
        String body = new String(response.body(), UTF_8);
        assertThat(response.statusCode()).as("%s %s: %s", method, route, body).isLessThan(300);
        return Json.parse(body);
    }

    private HttpResponse<byte[]> attempt(Person by, String method, String route, Object... fields) {
        String login = by.login() + ":" + tokens.getOrDefault(by, PASSWORD);
        return send(request(
                        method,
                        "/api/v1" + route,
                        method.equals("GET")
                                ? new byte[0]
                                : Json.object(fields).toString().getBytes(UTF_8))
                .header("Content-Type", "application/json")
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8))));
    }

    private HttpRequest.Builder request(String method, String route, byte[] body) {
        return HttpRequest.newBuilder(URI.create(origin + route))
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
    }

    private static HttpResponse<byte[]> send(HttpRequest.Builder request) {
        try {
            return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private Front.Answer forward(Front.Request request) {
        HttpRequest.Builder copy = request(request.method(), request.uri().toString(), request.body());
        Stream.of("Authorization", "Content-Type", "Content-Encoding", "Git-Protocol")
                .filter(request.headers()::containsKey)
                .forEach(name -> copy.header(name, request.headers().getFirst(name)));
        HttpResponse<byte[]> response = send(copy);
        Map<String, String> headers = new HashMap<>();
        Stream.of("Content-Type", "Location", "Link", "WWW-Authenticate")
                .forEach(name -> response.headers().firstValue(name).ifPresent(value -> headers.put(name, value)));
        return new Front.Answer(response.statusCode(), headers, response.body());
    }

    void rename(String name) {
        call(Person.ANN, "PATCH", REPO, "name", name);
    }

    void renameBack(String name) {
        call(Person.ANN, "PATCH", "/repos/ann/" + name, "name", "shop");
    }

    @Override
    public Front front() {
        return front;
    }

    @Override
    public String kind() {
        return "gitea";
    }

    @Override
    public String token() {
        return tokens.get(Person.BOT);
    }

    @Override
    public String gitUrl(String project) {
        return origin.replace("//", "//ann:" + tokens.get(Person.ANN) + "@") + "/" + project + ".git";
    }

    /** The user has no credentials of their own, so pushes work only with the token. */
    @Override
    public void prepare(Installation user) {}

    @Override
    public void fork() {
        call(Person.BOT, "POST", REPO + "/forks");
    }

    @Override
    public long openIssue(Person by, String title, String text) {
        return call(by, "POST", REPO + "/issues", "title", title, "body", text)
                .path("number")
                .asLong();
    }

    /** Gitea lets no reader label, so the stranger is one who has lost their access since. Coppice must not poll meanwhile. */
    @Override
    public void label(Person by, long issue) {
        if (by == Person.STRANGER) {
            call(Person.ANN, "PUT", REPO + "/collaborators/stranger", "permission", "write");
        }
        call(by, "POST", REPO + "/issues/" + issue + "/labels", "labels", List.of(label));
        if (by == Person.STRANGER) {
            call(Person.ANN, "DELETE", REPO + "/collaborators/stranger");
        }
    }

    @Override
    public void unlabel(long issue) {
        call(Person.ANN, "DELETE", REPO + "/issues/" + issue + "/labels/" + label);
    }

    @Override
    public void edit(long issue, String text) {
        call(Person.STRANGER, "PATCH", REPO + "/issues/" + issue, "body", text);
    }

    @Override
    public void closeIssue(long issue) {
        call(Person.ANN, "PATCH", REPO + "/issues/" + issue, "state", "closed");
    }

    @Override
    public void comment(Person by, long number, boolean onPull, String text) {
        call(by, "POST", REPO + "/issues/" + number + "/comments", "body", text);
    }

    @Override
    public List<String> comments(long number, boolean onPull) {
        return Json.items(call(Person.ANN, "GET", REPO + "/issues/" + number + "/comments"))
                .filter(comment -> comment.at("/user/login").asText().equals("bot"))
                .map(comment -> comment.path("body").asText())
                .toList();
    }

    @Override
    public void review(Person by, long pull, Map<String, String> byFile) {
        List<ObjectNode> comments = byFile.entrySet().stream()
                .map(file -> Json.object("path", file.getKey(), "new_position", 1, "body", file.getValue()))
                .toList();
        call(by, "POST", REPO + "/pulls/" + pull + "/reviews", "event", "COMMENT", "comments", comments);
    }

    @Override
    public List<Pull> pulls() {
        return Stream.iterate(1, page -> page + 1)
                .map(page -> call(Person.ANN, "GET", REPO + "/pulls?state=all&page=" + page))
                .takeWhile(page -> !page.isEmpty())
                .flatMap(Json::items)
                .map(pull -> new Pull(
                        pull.path("number").asLong(),
                        pull.path("title").asText(),
                        pull.path("body").asText(),
                        pull.at("/head/repo/full_name").asText(),
                        pull.at("/head/label").asText(),
                        pull.at("/head/sha").asText()))
                .sorted(Comparator.comparingLong(Pull::number))
                .toList();
    }

    @Override
    public void failCi(String commit, String output) {
        call(
                Person.ANN,
                "POST",
                REPO + "/statuses/" + commit,
                "state",
                "failure",
                "context",
                "tests",
                "description",
                output);
    }

    /** It refuses while it still works out whether it can. */
    @Override
    public void merge(long pull) {
        Waiting.eventually()
                .until(() -> attempt(Person.ANN, "POST", REPO + "/pulls/" + pull + "/merge", "Do", "merge")
                                .statusCode()
                        == 200);
    }

    @Override
    public void closePull(long pull) {
        call(Person.ANN, "PATCH", REPO + "/pulls/" + pull, "state", "closed");
    }

    @Override
    public void close() {
        front.close();
        owner.close();
    }
}
