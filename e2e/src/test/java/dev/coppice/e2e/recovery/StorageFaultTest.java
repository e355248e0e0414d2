package dev.coppice.e2e.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.MountedServer;
import dev.coppice.e2e.harness.Processes;
import dev.coppice.e2e.harness.Product;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** A disk, a folder or a repository fails: the message says what to do, and nothing else is lost. */
class StorageFaultTest {
    /** Returns the data folder, as it is seen from outside. */
    private static String startOnSmallDisk(Installation user) {
        long pid = MountedServer.start(user, """
                mount -t tmpfs -o size=24m small "$COPPICE_HOME"
                printf 'port: 0\\nminFreeDisk: 1MiB\\n' >"$COPPICE_HOME/config.yaml"
                """);
        String data = "/proc/" + pid + "/root" + user.data();
        user.export("COPPICE_HOME", data);
        return data;
    }

    @Test
    void aFullDiskRefusesNewWorkUntilThereIsRoom() {
        try (Installation user = new Installation()) {
            String data = startOnSmallDisk(user);
            user.api("POST", "/queue/pause", "");
            String before = user.add("echo 1 >one");
            user.exec("dd", "if=/dev/zero", "of=" + data + "/filler", "bs=4k").exits(1);

            assertThat(user.coppice("add", "--agent", "shell", "true").refusal(3))
                    .contains("is full");
            HttpResponse<String> health = user.http("GET", "/health", "");
            assertThat(health.statusCode()).isEqualTo(503);
            assertThat(health.body()).contains("is full");
            assertThat(Json.parse(user.api("GET", "/tasks", ""))).hasSize(1);

            user.exec("rm", data + "/filler").ok();
            user.api("POST", "/queue/resume", "");

            assertThat(user.awaitEnd(before).path("succeeded").asBoolean()).isTrue();
            assertThat(Json.parse(user.api("GET", "/health", ""))
                            .path("healthy")
                            .asBoolean())
                    .isTrue();
        }
    }

    @Test
    void aDiskThatFillsDuringAnAttemptCostsNoWork() {
        try (Installation user = new Installation()) {
            String data = startOnSmallDisk(user);
            String id = user.add("echo 1 >one; " + ScriptPause.HOLD);
            ScriptPause pause = new ScriptPause(user);
            pause.await(1);
            user.exec("dd", "if=/dev/zero", "of=" + data + "/filler", "bs=4k").exits(1);
            pause.release(1);
            // The server has no room to say that the turn is over, but begins this record.
            Path result = Path.of(data, "attempts", id + ".1/turn-1/result.json.new");
            Waiting.eventually().until(() -> Files.exists(result));

            user.exec("rm", data + "/filler").ok();
            assertThat(user.awaitEnd(id).at("/attempts/0/reason").asText())
                    .contains("where a reply picks it up", "No space left");
            user.api("POST", "/tasks/" + id + "/reply", Json.object("text", "true"));
            assertThat(user.repository().read(user.awaitEnd(id).at("/attempts/0"), "one"))
                    .isEqualTo("1");
        }
    }

    @Test
    void aServerThatCannotStoreACancelSaysSoAndStopsAllTheSame() {
        try (Installation user = new Installation()) {
            String data = startOnSmallDisk(user);
            user.add(ScriptPause.HOLD);
            new ScriptPause(user).await(1);
            ProcessHandle server =
                    ProcessHandle.of(user.server().path("pid").asLong()).orElseThrow();
            user.exec("dd", "if=/dev/zero", "of=" + data + "/filler", "bs=4k").exits(1);

            assertThat(user.coppice("stop", "--now").refusal(3)).contains("cannot cancel its attempts", "is full");

            Waiting.eventually().until(() -> Processes.commandLine(server).isEmpty());
        }
    }

    @Test
    void aServerSaysWhyItCannotStartOnAFullDisk() {
        try (Installation user = new Installation()) {
            String script = """
                    mount -t tmpfs -o size=4k small "$COPPICE_HOME"
                    echo 'port: 0' >"$COPPICE_HOME/config.yaml"
                    exec "$0" list
                    """;

            assertThat(user.exec(
                                    "unshare",
                                    "--map-root-user",
                                    "--mount",
                                    "sh",
                                    "-ec",
                                    script,
                                    Product.launcher().toString())
                            .refusal(3))
                    .contains("is full");
        }
    }

    @Test
    void aReadOnlyFolderAndADamagedDatabaseAreNamedAndCostNoBranch() throws IOException {
        try (Installation user = new Installation(Account.ORDINARY)) {
            JsonNode attempt = user.run("echo 1 >one");
            user.coppice("stop").ok();
            Path database = user.data().resolve("store/coppice.db");

            user.exec("chmod", "-R", "a-w", user.data().toString()).ok();
            assertThat(user.coppice("list").refusal(3)).contains(user.data().toString(), "writable");
            user.exec("chmod", "-R", "u+w", user.data().toString()).ok();

            user.exec(
                            "sh",
                            "-c",
                            "mkdir copy && cp \"$0\"* copy && rm \"$0\"?* && yes | head -c 9000 >\"$0\"",
                            database.toString())
                    .ok();
            assertThat(user.coppice("list").refusal(3)).contains(database + " is damaged");
            assertThat(database).hasSize(9000);
            assertThat(user.repository().read(attempt, "one")).isEqualTo("1");

            user.exec("sh", "-c", "cp copy/* \"$0\"", database.getParent().toString())
                    .ok();
            assertThat(user.task("1").path("succeeded").asBoolean()).isTrue();
        }
    }
}
