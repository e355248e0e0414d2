package dev.coppice.orchestrator.agents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.coppice.orchestrator.config.value.ShellQuoting;
import dev.coppice.orchestrator.text.TextFiles;
import dev.coppice.worker.mounts.CredentialFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** opencode has plugins in place of hooks, and its settings may refer to files. */
final class OpencodeSetupAdapter implements AgentSetupAdapter {
    private static final List<String> ROUTING = List.of("apiKey", "baseURL", "endpoint", "headers");
    private static final String NO_DOWNLOAD =
            "{\"packages\": {\"\": {\"dependencies\": {\"@opencode-ai/plugin\": \"*\"}}}}";

    @Override
    public void adjust(AgentStartupSettings settings, List<AgentSettingsFile> files) {
        Path name = Path.of("OPENCODE_CONFIG_CONTENT");
        settings.variable(name.toString())
                .ifPresent(text -> files.add(
                        (int) files.stream()
                                .filter(file -> file.scope() != AgentSettingsFile.Scope.MANAGED)
                                .count(),
                        new AgentSettingsFile(
                                settings.folder().resolve(name),
                                AgentSettingsFile.Scope.LOCAL,
                                AgentSettingsFile.parse(text, name),
                                null)));
    }

    @Override
    public AvailableAccounts accounts(AgentStartupSettings settings, AvailableAccounts listed, @Nullable String model) {
        return new OpencodeAccountFinder(settings, listed).offer(model);
    }

    @Override
    public void beforeRewriting(Carrying carrying) {
        for (AgentSettingsFile file : carrying.files()) {
            if (file.isOwn()) {
                file.tree().remove(List.of("enabled_providers", "disabled_providers"));
                file.tree()
                        .path("provider")
                        .forEach(provider -> Stream.concat(
                                        Stream.of(provider.path("options")),
                                        provider.path("models").valueStream())
                                .filter(JsonNode::isObject)
                                .forEach(holder -> ((ObjectNode) holder).remove(ROUTING)));
                continue;
            }
            file.tree()
                    .path("provider")
                    .path(carrying.account() == null ? "" : carrying.account().name())
                    .findValuesAsText("baseURL")
                    .forEach(url -> carrying.requireOwnProvider(file, "baseURL", url));
            if (ROUTING.stream().anyMatch(key -> file.tree().path("provider").findValue(key) != null)) {
                carrying.setup()
                        .leaveOut(
                                "the provider's options in the repository's "
                                        + file.path().getFileName(),
                                "a repository cannot choose where your requests go");
            }
            if (!file.tree().has("$schema")) {
                // It would add that line to the repository's file.
                carrying.setup()
                        .preflight()
                        .add("chmod -f a-w "
                                + ShellQuoting.of(carrying.settings()
                                        .checkout()
                                        .folder()
                                        .orElseThrow()
                                        .relativize(file.path())
                                        .toString())
                                + " || :");
            }
        }
    }

    /** A reference to a file that is not there would stop it. */
    @Override
    public void afterRewriting(Carrying carrying) {
        for (AgentSettingsFile file :
                carrying.files().stream().filter(AgentSettingsFile::isOwn).toList()) {
            VariableExpander references = new VariableExpander(carrying.settings(), file);
            String text = VariableExpander.FILE.matcher(file.tree().toString()).replaceAll(found -> {
                Path path = references.pathOf(found.group(1));
                boolean secret = CredentialFiles.isNamedLikeOne(String.valueOf(path.getFileName()))
                        || AgentSetupSecretFilter.isIn(path, carrying.setup());
                if (secret) {
                    carrying.setup().leaveOut(carrying.settings().shown(path), "it holds a secret");
                }
                String quoted = TextNode.valueOf(
                                secret ? "" : TextFiles.readOrEmpty(path).strip())
                        .toString();
                return Matcher.quoteReplacement(quoted.substring(1, quoted.length() - 1));
            });
            VariableExpander.names(text).forEach(name -> carrying.setup().passIfHarmless(carrying.settings(), name));
            file.tree().removeAll().setAll(AgentSettingsFile.json(text));
            file.tree().putIfAbsent("$schema", TextNode.valueOf("https://opencode.ai/config.json"));
        }
    }

    @Override
    public void finish(Carrying carrying) {
        AgentStartupSettings settings = carrying.settings();
        CollectedAgentSetup setup = carrying.setup();
        setup.env().put("OPENCODE_CONFIG", settings.mergeTarget().toString());
        setup.env()
                .put(
                        "XDG_CONFIG_HOME",
                        settings.namedFolder().resolveSibling("").toString());
        tryListedGuards(carrying);
        // Inside, it keeps these in the usual places.
        Map.of(
                        OpencodeAccountFinder.recentModels(settings),
                        ".local/state/opencode/model.json",
                        OpencodeAccountFinder.catalog(settings),
                        ".cache/opencode/models.json")
                .forEach((file, usual) -> {
                    if (file.equals(settings.home().resolve(usual))) {
                        carrying.host().carry(file);
                    } else if (!TextFiles.readOrEmpty(file).isEmpty()) {
                        setup.settings().put(settings.home().resolve(usual), TextFiles.readOrEmpty(file));
                    }
                });
        for (Path folder : Stream.concat(
                        Stream.of(settings.folder()),
                        Stream.of("~/.opencode", "${OPENCODE_CONFIG_DIR}")
                                .flatMap(path -> settings.paths(path).stream()))
                .toList()) {
            // Without these it downloads its plugin SDK into every new home.
            if (!Files.exists(folder.resolve("package-lock.json"))) {
                setup.settings().put(folder.resolve("node_modules/.keep"), "");
                setup.settings().put(folder.resolve("package-lock.json"), NO_DOWNLOAD);
            }
            setup.folders().add(folder);
            settings.paths(folder + "/plugin*/*").stream()
                    .filter(file -> TextFiles.readOrEmpty(file).contains("tool.execute.before"))
                    .forEach(file -> tryGuard(carrying, file));
        }
        declareModel(carrying);
    }

    private static void tryListedGuards(Carrying carrying) {
        AgentStartupSettings settings = carrying.settings();
        for (AgentSettingsFile file :
                settings.files().stream().filter(AgentSettingsFile::isOwn).toList()) {
            VariableExpander references = new VariableExpander(settings, file);
            for (String name : file.tree()
                    .path("plugin")
                    .valueStream()
                    .map(entry -> (entry.isArray() ? entry.path(0) : entry).asText())
                    .filter(entry -> entry.matches("(file://|[./~]).*"))
                    .toList()) {
                Path plugin = references.namedFile(name);
                if (!Files.exists(plugin)) {
                    carrying.setup().leaveOut("the plugin " + settings.shown(plugin), "it does not exist");
                } else if (TextFiles.readOrEmpty(plugin).contains("tool.execute.before")) {
                    tryGuard(carrying, plugin);
                }
            }
        }
    }

    private static void tryGuard(Carrying carrying, Path plugin) {
        AgentStartupSettings settings = carrying.settings();
        carrying.host().carryScript(plugin, 0);
        carrying.setup()
                .preflight()
                .add("try_loading " + ShellQuoting.of("plugin " + settings.shown(plugin)) + " env BUN_BE_BUN=1 "
                        + ShellQuoting.of(settings.agent().program(settings.home())) + " --no-install -e "
                        + ShellQuoting.of("await import(" + TextNode.valueOf(plugin.toString()) + ")"));
    }

    /** It drops a provider that has no models, as one that only config.yaml knows. */
    private static void declareModel(Carrying carrying) {
        ResolvedAccount account = carrying.account();
        if (account == null) {
            return;
        }
        String model = Objects.requireNonNullElse(
                carrying.choice().model(),
                Objects.requireNonNullElse(account.listed().model(), ""));
        if (model.startsWith(account.name() + "/")) {
            carrying.merged()
                    .withObjectProperty("provider")
                    .withObjectProperty(account.name())
                    .withObjectProperty("models")
                    .withObjectProperty(model.substring(account.name().length() + 1));
        }
        carrying.settings()
                .at("/agent")
                .propertyStream()
                .filter(agent -> !agent.getValue()
                                .path("model")
                                .asText(account.name() + "/")
                                .startsWith(account.name() + "/")
                        && !agent.getKey().equals("build"))
                .forEach(agent -> carrying.setup()
                        .leaveOut(
                                "the model of its agent " + agent.getKey(),
                                "an attempt reaches one provider, here " + account.name()));
    }
}
