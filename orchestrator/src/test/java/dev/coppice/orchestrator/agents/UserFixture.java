package dev.coppice.orchestrator.agents;

import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.TaskSecrets;
import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import dev.coppice.orchestrator.keys.TurnSecretsRequest;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.review.SampleRepository;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.NetworkMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A made-up home and repository, and what Coppice makes of an agent there. No agent runs. */
abstract class UserFixture {
    Path home;
    SampleRepository repository;
    ConfigLoader settings;
    UserEnvironment user;
    TaskSecretStore secretStore;
    String folder = "";

    @BeforeEach
    void makeHome(@TempDir Path root) throws IOException {
        home = Files.createDirectory(root.toRealPath().resolve("home"));
        repository = SampleRepository.in(Files.createDirectories(home.resolve("code/shop")));
        repository.commit("");
        settings = new ConfigLoader(new CoppiceFolders(home, root, root));
        restart();
    }

    void restart() {
        user = new UserEnvironment(settings, Map.of());
        secretStore = new TaskSecretStore(settings, user);
    }

    void write(String path, String text) throws IOException {
        Path file = home.resolve(path);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text.replace("HOME/", home + "/")).toFile().setExecutable(text.startsWith("#!"));
    }

    void commit(String path, String text) throws IOException {
        write("code/shop/" + path, text);
        repository.commit("");
    }

    void configure(String yaml) throws IOException {
        Files.writeString(settings.folders().configFile(), yaml);
        settings.fresh();
    }

    /** Each variable is written as {@code NAME=value}. */
    static Map<String, String> shell(String... variables) {
        Map<String, String> shell = new HashMap<>(Map.of("PATH", ProgramFinder.SYSTEM_PATH));
        Stream.of(variables).map(variable -> variable.split("=", 2)).forEach(pair -> shell.put(pair[0], pair[1]));
        return shell;
    }

    /** As a task for {@code NAME[:MODEL]} that is queued from a shell with these variables. */
    TurnSecretsAndSetup queue(String agent, String... variables) {
        String[] parts = agent.split(":", 2);
        return grant(
                secretStore.secretsFor(shell(variables)),
                ChosenAgentAndModel.of(parts[0], parts.length > 1 ? parts[1] : null, null));
    }

    TurnSecretsAndSetup grant(TaskSecrets secrets, ChosenAgentAndModel choice) {
        Config config = settings.current();
        return secrets.grant(new TurnSecretsRequest(
                choice,
                new CheckoutAgentSetupFinder(repository.folder(), folder, "HEAD", shell()),
                settings.profiles(config).resolve(config.profile()),
                NetworkMode.PUBLIC,
                List.of(),
                ProgramFinder.searchPath(secrets.environment())));
    }

    static String refusal(TurnSecretsAndSetup given) {
        return given.refusal().orElseThrow().getMessage();
    }
}
