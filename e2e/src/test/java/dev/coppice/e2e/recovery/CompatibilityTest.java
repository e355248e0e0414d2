package dev.coppice.e2e.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.MountedServer;
import dev.coppice.e2e.harness.Product;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Opens the data folder of each release, as {@code compatibility/make-fixture} saved it. */
class CompatibilityTest {
    /** These go by the clock. */
    private static final Set<String> CHANGING = Set.of("next", "lastTask", "firings");

    @AutoClose
    final Installation user = new Installation();

    static List<Path> releases() throws IOException {
        try (Stream<Path> files = Files.list(Product.checkout().resolve("e2e/src/test/resources/compatibility"))) {
            return files.filter(file -> file.toString().endsWith(".tar.gz")).toList();
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void allIsAsItWasAndTheWorkGoesOn(Path archive) throws IOException {
        Path root = user.home().getParent();
        user.exec("rm", "-r", user.repository().path().toString()).ok();
        user.exec("tar", "-xzf", archive.toString(), "--no-same-owner").ok();
        MountedServer.start(user, "mount --bind '" + root + "' /srv; export HOME=/srv/home COPPICE_HOME=/srv/data");

        assertThat(user.server().path("token").asText()).isEqualTo("made-up-token-of-the-fixture");
        // Queued attempts get their reason from the scheduler's first pass, which tries a sandbox first.
        Waiting.eventually().until(() -> user.api("GET", "/queue", "").contains("the queue is paused"));
        Json.parse(Files.readString(root.resolve("answers.json"))).properties().forEach(then -> {
            String now = user.api("GET", then.getKey(), "");
            if (then.getValue().isTextual()) {
                assertThat(now).as(then.getKey()).isEqualTo(then.getValue().asText());
            } else {
                assertKept(then.getKey(), then.getValue(), Json.parse(now));
            }
        });
        assertThat(user.repository()
                        .git("for-each-ref", "--format=%(refname)", "refs/coppice/base")
                        .lines())
                .as("the pins, which now name their data folder")
                .isNotEmpty()
                .allMatch(pin -> pin.matches(".*/\\p{XDigit}{40}-\\p{XDigit}{8}"));
        String repeat = Json.object(
                        "repo", "/srv/home/project", "agents", List.of("shell"), "prompt", "echo 18 >eighteen")
                .toString();
        assertThat(Json.parse(user.http("POST", "/tasks", repeat, "Idempotency-Key", "eighteen")
                                .body())
                        .path("id")
                        .asText())
                .isEqualTo("18");

        user.api("POST", "/tasks/6/reply", Json.object("text", "cp six again"));
        user.api("POST", "/tasks/12/reply", Json.object("approve", true));
        user.api("POST", "/queue/resume", "");
        user.api("POST", "/tasks/1/accept", "");

        assertThat(user.repository().read(user.awaitEnd("19").at("/attempts/0"), "nineteen"))
                .isEqualTo("18");
        assertThat(user.repository().read(user.awaitEnd("6").at("/attempts/0"), "again"))
                .isEqualTo("6");
        assertThat(user.repository().read(user.awaitEnd("12").at("/attempts/0"), "twelve"))
                .isEqualTo("12");
        JsonNode leftRunning = user.awaitEnd("17").at("/attempts/0");
        assertThat(leftRunning.path("state").asText()).isEqualTo("interrupted");
        assertThat(user.repository().read(leftRunning, "seventeen")).isEqualTo("17");
        Waiting.eventually()
                .until(() -> user.task("1").at("/attempts/0/review/state").asText(), state -> !state.equals("working"));
        assertThat(user.repository().path().resolve("one")).hasContent("1");
        Waiting.eventually()
                .until(() -> user.task("16").at("/attempts/0/reason").asText(), reason -> reason.contains("NO_KEY"));
        assertThat(user.api("GET", "/tasks/15/diff", "")).contains("b/draft", "b/fifteen");
        user.repository().sh("echo mine >fourteen; git commit -qam Mine");
        user.api("POST", "/tasks/14/reply", Json.object("text", "echo more >more"));
        user.awaitEnd("14");
        assertThat(user.api("GET", "/tasks/14/diff", "")).contains("b/more").doesNotContain("fourteen");
    }

    /** A later version may add fields, and may word its reasons and rules differently. */
    private static void assertKept(String place, JsonNode then, JsonNode now) {
        if (then.isObject()) {
            then.properties().stream()
                    .filter(field -> !CHANGING.contains(field.getKey()))
                    .forEach(field ->
                            assertKept(place + "/" + field.getKey(), field.getValue(), now.path(field.getKey())));
        } else if (then.isArray()) {
            assertThat(now.size()).as("the size of %s", place).isEqualTo(then.size());
            IntStream.range(0, then.size())
                    .forEach(index -> assertKept(place + "/" + index, then.get(index), now.get(index)));
        } else if (then.isNumber()) {
            assertThat(now.isNumber() ? now.asDouble() : Double.NaN).as(place).isEqualTo(then.asDouble());
        } else if (then.asText().equals("waiting")) {
            // Its time to try again has come, and the queue is paused.
            assertThat(now.asText()).as(place).isIn("waiting", "queued");
        } else if (place.matches(".*/(reason|rule)")) {
            assertThat(now.getNodeType()).as(place).isEqualTo(then.getNodeType());
        } else {
            assertThat(now.toString()).as(place).isEqualTo(then.toString());
        }
    }
}
