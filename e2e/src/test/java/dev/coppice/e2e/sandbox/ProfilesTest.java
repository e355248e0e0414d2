package dev.coppice.e2e.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Job;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Repository;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Profiles build on each other, and a repository has no say in them. */
class ProfilesTest {
    @AutoClose
    private static final Installation USER =
            new Installation().configure("sandbox: {env: {A: config, B: config, C: config}}");

    private static void profile(String name, String yaml) {
        USER.write(USER.data().resolve("profiles/" + name + ".yaml"), yaml);
    }

    private static String refusal(String... options) {
        return USER.coppice(Stream.concat(Stream.of("add", "--agent", "shell", "true"), Stream.of(options))
                        .toArray(String[]::new))
                .refusal(2);
    }

    @ParameterizedTest
    @CsvSource({"default, public", "offline, none", "strict, allowlist"})
    void builtInProfilesChooseTheNetwork(String name, String network) {
        Job job = Job.queue(USER, "echo $A", "profile", name);

        assertThat(job.output()).isEqualTo("config\n");
        assertThat(USER.task(job.id()).path("network").asText()).isEqualTo(network);
    }

    @Test
    void aCargoRegistryComesFromTheShellThatQueuedTheTask() {
        USER.server();
        USER.export("CARGO_REGISTRIES_TEAM_INDEX", "sparse+http://127.0.0.1:9/index/");
        String seen = USER.run("echo $CARGO_REGISTRIES_TEAM_INDEX")
                .path("finalMessage")
                .asText();
        USER.export("CARGO_REGISTRIES_TEAM_INDEX", null);

        assertThat(seen).isEqualTo("sparse+http://127.0.0.1:9/index/");
    }

    @Test
    void aProfileAddsToWhatItExtends() {
        Path shared = USER.home().resolveSibling("shared");
        USER.write(shared.resolve("data"), "mounted\n");
        profile("team", "{extends: offline, env: {B: team, C: team}, mounts: ['%s']}".formatted(shared));
        profile("mine", "{extends: team, env: {C: mine}}");

        Job job = Job.queue(USER, "echo $A $B $C; cat %s/data; test ! -w %<s".formatted(shared), "profile", "mine");

        assertThat(job.output()).isEqualTo("config team mine\nmounted\n");
        assertThat(USER.task(job.id()).path("network").asText()).isEqualTo("none");
    }

    @Test
    void noMountShowsTheWholeHomeOrCoppicesOwnFiles() {
        USER.write(USER.home().resolve("notes"), "canary\n");
        profile("wide", "mounts: ['~', /, '%s', '%s']".formatted(USER.home().getParent(), USER.data()));
        String script = "cat ~/notes %s/config.yaml %<s/store/* %<s/attempts/*/log 2>/dev/null || true";

        assertThat(Job.queue(USER, script.formatted(USER.data()), "profile", "wide")
                        .output())
                .isEmpty();
    }

    @Test
    void aBadProfileIsRefusedWithItsCause() {
        profile("hen", "extends: egg");
        profile("egg", "extends: hen");
        profile("typo", "netwrok: none");

        assertThat(refusal("--profile", "hen")).contains("extends itself", "hen, egg");
        assertThat(refusal("--profile", "ofline")).contains("no profile 'ofline'", "offline");
        assertThat(refusal("--profile", "../config")).contains("no profile");
        assertThat(refusal("--profile", "typo")).contains("typo.yaml", "netwrok", "network");
    }

    @Test
    void aRepositoryCannotWidenTheSandbox() {
        Repository repository = USER.emptyRepository("cloned");
        repository.commit("README.md", "Cloned.\n");
        Path marker = USER.home().resolve("ran-on-the-host");

        for (String yaml : List.of(
                "sandbox: {network: host}",
                "network: host",
                "profile: wide",
                "mounts: [~/.ssh]",
                "include: [.env]",
                "secrets: {A: {command: touch %s}}".formatted(marker),
                "notify: [{command: touch %s}]".formatted(marker))) {
            repository.write(".coppice.yaml", yaml);
            assertThat(USER.http(
                                    "POST",
                                    "/tasks",
                                    Json.object(
                                                    "repo",
                                                    repository.path().toString(),
                                                    "prompt",
                                                    "true",
                                                    "agents",
                                                    List.of("shell"))
                                            .toString())
                            .body())
                    .contains("error", ".coppice.yaml", yaml.substring(0, yaml.indexOf(':')));
        }
        repository.write(".coppice.yaml", "setup: touch " + marker);

        assertThat(Job.queue(USER, "ls " + marker, "repo", repository.path().toString())
                        .output())
                .contains("ran-on");
        assertThat(marker).doesNotExist();
    }
}
