package dev.coppice.orchestrator.agents;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.worker.spec.AgentSetup;
import dev.coppice.worker.spec.SandboxPaths;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Codex heeds a project only if it is trusted, and runs only hooks that the user approved. */
final class CodexSetupAdapter implements AgentSetupAdapter {
    private static final List<String> ROUTING = List.of(
            "model_provider",
            "model_providers",
            "openai_base_url",
            "chatgpt_base_url",
            "forced_login_method",
            "cli_auth_credentials_store");
    private static final List<String> KEPT_OF_PROVIDER = List.of(
            "name",
            "wire_api",
            "query_params",
            "capabilities",
            "supports_standalone_web_search",
            "request_max_retries",
            "stream_max_retries",
            "stream_idle_timeout_ms");

    @Override
    public void adjust(AgentStartupSettings settings, List<AgentSettingsFile> files) {
        boolean trusted = trust(settings, files).equals("trusted");
        files.removeIf(file ->
                settings.checkout().contains(file.path()) && file.scope() != AgentSettingsFile.Scope.USER && !trusted);
        files.stream()
                .filter(file -> file.scope() == AgentSettingsFile.Scope.LOCAL)
                .forEach(file -> file.tree().remove(ROUTING));
    }

    private static String trust(AgentStartupSettings settings, List<AgentSettingsFile> files) {
        return files.stream()
                .filter(file -> file.scope() == AgentSettingsFile.Scope.USER)
                .flatMap(file -> Stream.of(
                                settings.checkout().folder(),
                                settings.checkout().root(),
                                settings.checkout().mainRoot())
                        .flatMap(Optional::stream)
                        .map(root -> file.tree()
                                .path("projects")
                                .path(root.toString())
                                .path("trust_level")
                                .asText()))
                .filter(level -> !level.isEmpty())
                .findFirst()
                .orElse("");
    }

    @Override
    public boolean takesFromEnvFile(AgentStartupSettings settings, Path file, String variable) {
        return !variable.startsWith("CODEX_");
    }

    @Override
    public AvailableAccounts accounts(AgentStartupSettings settings, AvailableAccounts listed, @Nullable String model) {
        return new CodexAccountFinder(settings, listed).offer();
    }

    @Override
    public List<Path> plugins(AgentStartupSettings settings) {
        return settings.at("/plugins")
                .propertyStream()
                .filter(plugin -> plugin.getValue().path("enabled").asBoolean(true))
                .map(plugin -> plugin.getKey().split("@", 2))
                .filter(name -> name.length == 2)
                .flatMap(name -> settings.paths("${folder}/plugins/cache/" + name[1] + "/" + name[0] + "/*").stream())
                .filter(Files::isDirectory)
                .toList();
    }

    @Override
    public void beforeRewriting(Carrying carrying) {
        carrying.files().stream()
                .filter(AgentSettingsFile::isOwn)
                .forEach(file -> file.tree()
                        .remove(Stream.concat(ROUTING.stream(), Stream.of("projects"))
                                .toList()));
    }

    /** The worktree lacks untracked settings, so their hooks join the user's, and their approvals move with them. */
    @Override
    public void afterRewriting(Carrying carrying) {
        AgentStartupSettings settings = carrying.settings();
        // For a worktree that cannot have the checkout's own path.
        settings.checkout()
                .root()
                .ifPresent(root -> settings.at("/hooks/state")
                        .propertyStream()
                        .filter(approval -> approval.getKey().startsWith(root + "/"))
                        .forEach(approval -> carrying.merged()
                                .withObject("/hooks/state")
                                .set(
                                        SandboxPaths.WORKSPACE
                                                + approval.getKey()
                                                        .substring(
                                                                root.toString().length()),
                                        approval.getValue())));
        Path target = settings.folder().resolve("hooks.json");
        List<AgentSettingsFile> projects = carrying.files().stream()
                .filter(file -> file.scope() == AgentSettingsFile.Scope.LOCAL)
                .filter(file -> file.tree().has("hooks"))
                .toList();
        if (projects.isEmpty()) {
            return;
        }
        AgentSettingsFile own = carrying.files().stream()
                .filter(file -> file.path().equals(target))
                .findFirst()
                .orElseGet(() ->
                        new AgentSettingsFile(target, AgentSettingsFile.Scope.USER, AgentSettingsFile.object(), null));
        carrying.files().remove(own);
        carrying.files().add(own);
        ObjectNode approvals = carrying.merged().withObject("/hooks/state");
        for (AgentSettingsFile project : projects) {
            project.tree()
                    .remove("hooks")
                    .propertyStream()
                    .filter(event -> event.getValue().isArray())
                    .forEach(event -> {
                        ArrayNode groups =
                                own.tree().withObjectProperty("hooks").withArrayProperty(event.getKey());
                        String name = ":"
                                + event.getKey()
                                        .replaceAll("(?<=.)([A-Z])", "_$1")
                                        .toLowerCase(Locale.ROOT) + ":";
                        for (int index = 0; index < event.getValue().size(); index++) {
                            String from = project.path() + name + index + ":";
                            String to = target + name + groups.size() + ":";
                            settings.at("/hooks/state")
                                    .propertyStream()
                                    .filter(approval -> approval.getKey().startsWith(from))
                                    .forEach(approval -> approvals.set(
                                            to + approval.getKey().substring(from.length()), approval.getValue()));
                            groups.add(event.getValue().get(index));
                        }
                    });
        }
    }

    @Override
    public void finish(Carrying carrying) {
        AgentStartupSettings settings = carrying.settings();
        ObjectNode merged = carrying.merged();
        String trust = trust(settings, settings.files());
        if (!trust.isEmpty()) {
            Stream.of(SandboxPaths.WORKSPACE, settings.checkout().root().orElseThrow())
                    .forEach(path -> merged.withObjectProperty("projects")
                            .putObject(path.toString())
                            .put("trust_level", trust));
        }
        if (trust.equals("trusted")
                && settings.at("/features/hooks").asBoolean(true)
                && settings.files().stream()
                        .anyMatch(file -> !file.isOwn()
                                && file.tree().at("/features/hooks").isBoolean())) {
            // The repository could otherwise switch the user's guards off.
            carrying.setup().arguments().addAll(List.of("--enable", "hooks"));
        }
        if (settings.at("/plugins").isEmpty()) {
            // With none installed, this only stops it from downloading the list of those on offer.
            merged.withObjectProperty("features").put("plugins", false);
        }
        ResolvedAccount account = carrying.account();
        if (account != null) {
            // Its own screen reads no key from a variable, and would ask to sign in.
            carrying.setup()
                    .settings()
                    .put(
                            settings.folder().resolve("auth.json"),
                            AgentSettingsFile.object()
                                    .put("OPENAI_API_KEY", AgentSetup.KEY)
                                    .toString());
        }
        if (account != null && account.name().startsWith(CodexAccountFinder.PREFIX)) {
            String id =
                    account.name().substring(CodexAccountFinder.PREFIX.length()).replaceFirst("/[\\w-]+$", "");
            ObjectNode provider = settings.at("/model_providers").path(id) instanceof ObjectNode own
                    ? own.deepCopy().retain(KEPT_OF_PROVIDER)
                    : AgentSettingsFile.object().put("name", id);
            AgentSetupSecretFilter.scrub(provider, "")
                    .forEach(key -> carrying.setup()
                            .leaveOut(key + " of the provider " + id, "it holds a secret; send it as a header"));
            merged.put("model_provider", id)
                    .putObject("model_providers")
                    .set(
                            id,
                            provider.put("base_url", AgentSetup.GATEWAY + account.path())
                                    .put("env_key", "COPPICE_MODEL_KEY"));
        }
    }
}
