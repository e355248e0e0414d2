package dev.coppice.e2e.install;

import static dev.coppice.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Processes;
import dev.coppice.e2e.harness.Running;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** One server for each data folder, started when it is needed. */
class ServerStartTest {
    @AutoClose
    final Installation user = new Installation();

    @Test
    void racingCommandsStartOneServer() throws IOException {
        List<Running> racers =
                Stream.generate(() -> user.start("ui", "--json")).limit(4).toList();

        assertThat(racers.stream()
                        .map(racer -> racer.finish().ok().json().path("pid").asLong())
                        .distinct())
                .hasSize(1);
        assertThat(user.coppice("serve").refusal(3)).contains("already");
        assertThat(Files.getPosixFilePermissions(user.data().resolve("run")))
                .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }

    @Test
    void aServerInTheBackgroundKeepsTheUsersTimeZone() {
        user.export("TZ", "Asia/Kathmandu").coppice("list").ok();

        assertThat(user.jcmd("VM.system_properties")).contains("user.timezone=Asia/Kathmandu");
    }

    @Test
    void aServerOnItsWayDownDoesNotFailTheNextCommand() {
        long first = user.server().path("pid").asLong();
        Running list = user.start("list", "--json");

        ProcessHandle.of(first).orElseThrow().destroy();

        assertThat(list.finish().ok().json()).isEmpty();
        eventually().until(() -> !Processes.runs(first));
        assertThat(user.coppice("list", "--json").ok().json()).isEmpty();
    }

    @Test
    void commandsUseAForegroundServerAndStopEndsIt() {
        Running serve = user.start("serve");
        eventually().until(() -> serve.err().contains("serves http://"));

        assertThat(user.server().path("pid").asLong()).isEqualTo(serve.handle().pid());
        user.coppice("stop").ok();
        assertThat(serve.finish().ok().err()).doesNotContain("token");
    }

    @Test
    void aTakenPortIsNamed() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            user.write(user.data().resolve("config.yaml"), "port: " + taken.getLocalPort() + "\n");

            assertThat(user.coppice("list").refusal(3)).contains(String.valueOf(taken.getLocalPort()));
        }
    }

    @Test
    void filesFollowTheHomeWhenNothingElseIsSet() {
        user.export("COPPICE_HOME", null);
        user.write(user.home().resolve(".config/coppice/config.yaml"), "port: 0\n");

        assertThat(user.run("echo x >x.txt").path("state").asText()).isEqualTo("done");
        assertThat(user.home().resolve(".local/share/coppice/run/api.sock")).exists();
    }

    @Test
    void aDataFolderMayBeRelativeDeepAndOddlyNamed() {
        String folder = "../../data/größe, 100%: " + "deep/".repeat(25);
        user.export("COPPICE_HOME", folder);
        user.write(user.repository().path().resolve(folder).normalize().resolve("config.yaml"), "port: 0\n");

        assertThat(user.run("echo x >x.txt").path("state").asText()).isEqualTo("done");
    }
}
