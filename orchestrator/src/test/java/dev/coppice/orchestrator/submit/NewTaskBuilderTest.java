package dev.coppice.orchestrator.submit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.review.SampleRepository;
import dev.coppice.orchestrator.task.TaskBase;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.worker.git.TemporaryRefs;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.NetworkMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NewTaskBuilderTest {
    private final TemporaryRefs refs = new TemporaryRefs();
    private Path repo;
    private NewTaskBuilder checker;

    @BeforeEach
    void start(@TempDir Path home) throws IOException {
        repo = Files.createDirectory(home.toRealPath().resolve("shop"));
        SampleRepository.in(repo).commit("mkdir web; echo a > web/a");
        ConfigLoader settings = new ConfigLoader(new CoppiceFolders(home, home, home));
        Files.writeString(settings.folders().configFile(), """
        agent: own:large
        stall: 1.5s
        budget: 2h
        setup: make deps
        agents: {own: {command: [sh, "{model}"]}}
        """);
        TaskSecretStore secretStore =
                new TaskSecretStore(settings, new UserEnvironment(settings, Map.of("PATH", ProgramFinder.SYSTEM_PATH)));
        checker = new NewTaskBuilder(settings, secretStore.freshSecrets(), refs, List.of());
    }

    @AfterEach
    void release() {
        refs.close();
    }

    private static TaskRequest in(Path folder) {
        return TaskRequest.of(Map.of("prompt", "Tidy up", "repo", folder.toString(), "dirty", true));
    }

    @Test
    void aSandboxStartsThoughTheDefaultAgentNamesAModel() throws IOException {
        assertThat(checker.checkSandboxOnly(in(repo)).choices())
                .singleElement()
                .matches(choice -> choice.agent().equals("own"));
    }

    @Test
    void theRequestOverridesTheRepositoryWhichOverridesTheConfiguration() throws IOException {
        Files.writeString(repo.resolve(".coppice.yaml"), "{budget: 3650d, check: make test, evidenceRuns: 4}");
        TaskRequest request = TaskRequest.of(Map.of("setup", " ", "evidenceRuns", 0));

        TaskOptions options = checker.check(request.over(in(repo)), null).options();

        assertThat(options.stall()).isEqualTo(Duration.ofMillis(1500));
        assertThat(options.budget()).isEqualTo(Duration.ofDays(3650));
        assertThat(options.network()).isEqualTo(NetworkMode.PUBLIC);
        assertThat(options.request())
                .extracting(TaskRequest::setup, TaskRequest::check, TaskRequest::evidenceRuns)
                .containsExactly(null, "make test", 0);
    }

    @Test
    void theStoredOptionsHoldNoPromptTitleOrVariable() throws IOException {
        TaskRequest request = TaskRequest.of(
                Map.of("environment", Map.of("KEY", "made-up-secret"), "title", "A long title", "evidenceRuns", 7));

        String stored = Json.write(checker.check(request.over(in(repo)), null).options());

        assertThat(stored).doesNotContain("made-up-secret", "Tidy up", "A long title");
        assertThat(Json.read(stored, TaskOptions.class).request().evidenceRuns())
                .isEqualTo(7);
    }

    @Test
    void foldersOfOneRepositoryShareItsUncommittedWork() throws IOException {
        Files.writeString(repo.resolve("web/a"), "first");
        TaskBase first = checker.check(in(repo), null).source();
        Files.writeString(repo.resolve("web/a"), "second");

        assertThat(checker.check(in(repo.resolve("web")), null).source()).isEqualTo(first);
        assertThat(checker.leavesOutChanges(first)).isFalse();
    }
}
