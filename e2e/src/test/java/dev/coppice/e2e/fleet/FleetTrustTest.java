package dev.coppice.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Oversized;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** What a worker's token reaches, what is taken from a worker, and how both travel. */
@Order(1)
class FleetTrustTest {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static HttpResponse<String> call(String method, String url, String token, String instance, String body)
            throws IOException, InterruptedException {
        return HTTP.send(
                HttpRequest.newBuilder(URI.create(url))
                        .header("Authorization", "Bearer " + token)
                        .header("Coppice-Instance", instance)
                        .header("Content-Type", "application/json")
                        .method(method, HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private static void assertAHugePackIsRefused(FleetFixture fleet, WorkerMachine holder, String job, String instance)
            throws IOException {
        assertThat(new Oversized(fleet.doorPort, holder.token(), (2L << 30) + 1)
                        .send("PUT /fleet/v1/jobs/" + job + "/pack", "}", "Coppice-Instance: " + instance))
                .startsWith("HTTP/1.1 400")
                .contains("at most 2 GiB");
    }

    @Test
    void aTokenReachesOnlyItsOwnJobsAndABadPackLeavesNoTrace() throws IOException, InterruptedException {
        try (FleetFixture fleet = new FleetFixture().configure("", "")) {
            Installation user = fleet.user;
            WorkerMachine holder = fleet.machine("holder", 1);
            holder.user
                    .configure("sandbox: {mounts: [~/tools]}")
                    .write(holder.user.home().resolve("tools/tool"), "shown");
            holder.start().awaitReady();
            String other = fleet.machine("other", 1).token();
            String id = user.repository().submit("cat ~/tools/*; echo; " + ScriptPause.HOLD, "on", "pool");
            holder.pause().await(1);
            user.awaitLog(id, "shown");
            assertThat(user.log(id)).doesNotContain(holder.token());
            String[] facts = holder.user
                    .repository()
                    .sh("cd $COPPICE_HOME/worker; ls attempts/*/store/jobs; head -c 16 store/instance")
                    .split("\n");
            String door = "http://127.0.0.1:" + fleet.doorPort;
            String job = door + "/fleet/v1/jobs/" + facts[0];

            assertThat(call("GET", user.server().path("url").asText() + "/api/v1/tasks", other, facts[1], "")
                            .statusCode())
                    .isEqualTo(401);
            assertThat(call("GET", door + "/api/v1/tasks", other, facts[1], "").statusCode())
                    .isEqualTo(404);
            assertThat(call("POST", job + "/claim", user.server().path("token").asText(), facts[1], "{}")
                            .statusCode())
                    .isEqualTo(401);
            assertThat(call("POST", job + "/claim", other, facts[1], "{}").body())
                    .isEqualTo("{\"description\":null}");
            for (String route : List.of("POST /objects/0", "POST /progress", "POST /result", "PUT /pack")) {
                assertThat(call(route.split(" ")[0], job + route.split(" ")[1], other, facts[1], "{}")
                                .statusCode())
                        .as(route)
                        .isEqualTo(404);
            }

            assertAHugePackIsRefused(fleet, holder, facts[0], facts[1]);
            String objects = user.repository().git("count-objects", "-v");
            call("PUT", job + "/pack", holder.token(), facts[1], "PACK of lies");
            call("POST", job + "/result", holder.token(), facts[1], """
                    {"aside": [], "result": {"verdict": {"ending": "DONE"}, "phase": "agent", "agentTime": "PT1S", "findings": {
                      "work": {"branch": "main", "commit": "%s", "leakedSecrets": [], "conflicts": [], "commits": []},
                    "spent": {}, "refusedRoutes": [], "finalMessage": "\\u001b[2Jfine",
                      "reachedHosts": [], "blockedHosts": [], "homeChanges": [], "warnings": []}}}""".formatted("a".repeat(40)));
            JsonNode refused = user.awaitEnd(id).at("/attempts/0");
            assertThat(refused.path("reason").asText()).contains("could not be put on a branch");
            assertThat(refused.path("finalMessage").asText()).isEqualTo("fine");
            assertThat(user.repository().git("count-objects", "-v")).isEqualTo(objects);

            holder.pause().held().forEach(ProcessHandle::destroy);
            String stopped = user.repository().submit("echo going; " + ScriptPause.HOLD, "on", "pool");
            user.awaitLog(stopped, "going");
            String next = user.repository().submit("echo going; " + ScriptPause.HOLD, "on", "pool");
            user.coppice("stop", "--now").ok();
            assertThat(holder.pause().held())
                    .as("nothing starts while the server stops")
                    .isEmpty();
            user.server();
            assertThat(user.task(stopped).at("/attempts/0/state").asText()).isEqualTo("cancelled");

            user.awaitLog(next, "going");
            user.coppice("workers", "revoke", "holder").ok();
            assertThat(user.awaitEnd(next).at("/attempts/0/state").asText()).isEqualTo("interrupted");
            assertThat(holder.process().finish().exits(3).err()).contains("revoked");
            assertThat(holder.pause().held()).isEmpty();
        }
    }

    @Test
    void bothLinksWorkOverTls() throws IOException, GeneralSecurityException {
        try (FleetFixture fleet = new FleetFixture();
                Installation keys = new Installation()) {
            keys.repository().sh("""
                    openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1
                    openssl pkcs12 -export -inkey key.pem -in cert.pem -out both.p12 -passout pass:made-up""");
            Path folder = keys.repository().path();
            String cert = folder.resolve("cert.pem").toString();
            try (Relay temporal = Relay.withTls(fleet.temporal.port(), folder.resolve("both.p12"))) {
                fleet.configure(
                        "temporal: '%s', temporalCa: %s, cert: %s, key: %s"
                                .formatted(temporal.address(), cert, cert, folder.resolve("key.pem")),
                        "");
                String door = "https://127.0.0.1:" + fleet.doorPort;
                WorkerMachine doubter =
                        fleet.machine("doubter", 1, "--orchestrator", door).start();
                fleet.machine(
                                "secure",
                                1,
                                "--orchestrator",
                                door,
                                "--ca",
                                cert,
                                "--temporal",
                                temporal.address(),
                                "--temporal-ca",
                                cert)
                        .start();

                assertThat(fleet.user
                                .repository()
                                .done("touch one", "on", "pool")
                                .path("worker")
                                .asText())
                        .isEqualTo("secure");
                Waiting.eventually().until(() -> doubter.process().err().contains("certification path"));
            }
        }
    }

    @Test
    void oneMachineLoadsNothingOfItAndPlainTextNeedsAFlag() {
        try (Installation user = new Installation()) {
            user.repository().done("touch one");
            assertThat(user.jcmd("VM.class_hierarchy"))
                    .contains("dev.coppice.orchestrator.queue")
                    .doesNotContain("io.temporal", "io.grpc");
            assertThat(user.coppice("add", "--agent", "shell", "--on", "pool", "true")
                            .refusal(2))
                    .contains("fleet");

            user.repository().write("token", "made-up");
            assertThat(user.coppice(
                                    "worker",
                                    "--temporal",
                                    "127.0.0.1:1",
                                    "--orchestrator",
                                    "http://example.invalid",
                                    "--token-file",
                                    "token")
                            .refusal(2))
                    .contains("--plaintext");
            user.configure("fleet: {temporal: '127.0.0.1:1', listen: 'example.invalid:7421'}");
            assertThat(user.coppice("add", "--agent", "shell", "true").refusal(2))
                    .contains("plaintext: true");
        }
    }
}
