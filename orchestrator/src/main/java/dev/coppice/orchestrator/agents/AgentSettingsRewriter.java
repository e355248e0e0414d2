package dev.coppice.orchestrator.agents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.agent.AgentInvocation;
import dev.coppice.worker.spec.AgentSetup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rewrites an agent's settings files for the sandbox: without secrets, and with Coppice's own settings merged in. Blocks. */
record AgentSettingsRewriter(
        AgentStartupSettings settings,
        ConfiguredSandboxAccess grants,
        CollectedAgentSetup setup,
        ReferencedFileCollector host) {
    void carry(ChosenAgentAndModel choice, @Nullable ResolvedAccount account) {
        Path target = settings.mergeTarget();
        ObjectNode merged = AgentSettingsFile.object();
        List<AgentSettingsFile> files = new ArrayList<>();
        settings.files()
                .forEach(file -> files.add(new AgentSettingsFile(
                        file.path(), file.scope(), file.tree().deepCopy(), file.pluginRoot())));
        files.addAll(pluginFiles());
        files.stream()
                .filter(file -> file.isOwn() && file.scope() != AgentSettingsFile.Scope.PLUGIN)
                .forEach(file -> setup.hidden().add(file.path()));
        AgentSetupAdapter.Carrying carrying = new AgentSetupAdapter.Carrying(
                settings, setup, host, files, new ArrayList<>(), merged, choice, account);
        settings.reader().beforeRewriting(carrying);
        Set<Path> unchanged = new HashSet<>();
        for (AgentSettingsFile file : files) {
            ObjectNode before = file.tree().deepCopy();
            requireOwnProvider(file, carrying);
            rewrite(file);
            if (file.scope() == AgentSettingsFile.Scope.PLUGIN && file.tree().equals(before)) {
                unchanged.add(file.path());
            }
        }
        carrying.ownHooks().forEach(new HookRewriter(settings, grants, setup, host)::carry);
        settings.reader().afterRewriting(carrying);
        for (AgentSettingsFile file : files) {
            if (file.path().equals(target)
                    || file.scope() == AgentSettingsFile.Scope.LOCAL
                    || settings.reader().merges(file)) {
                AgentSettingsFile.merge(merged, file.tree());
            } else if (file.isOwn() && !unchanged.contains(file.path())) {
                setup.hidden().add(file.path());
                setup.settings().put(file.path(), AgentSettingsFile.text(file.path(), file.tree()));
            }
        }
        addOwnSettings(merged, choice, account);
        settings.reader().finish(carrying);
        setup.settings().put(target, AgentSettingsFile.text(target, merged));
    }

    private List<AgentSettingsFile> pluginFiles() {
        List<AgentSettingsFile> files = new ArrayList<>();
        for (Path root : settings.reader().plugins(settings)) {
            if (!host.isInside(root)) {
                host.carry(root);
            }
            setup.names().add("the plugin in " + settings.shown(root));
            settings.rules()
                    .pluginFiles()
                    .forEach(name -> AgentSettingsFile.read(root.resolve(name), AgentSettingsFile.Scope.PLUGIN, root)
                            .ifPresent(files::add));
        }
        // Such a file may list its servers without the key around them.
        files.stream()
                .filter(file -> file.isNamed(".mcp.json") && !file.tree().has("mcpServers"))
                .forEach(file -> {
                    ObjectNode servers = file.tree().deepCopy();
                    file.tree().removeAll().set("mcpServers", servers);
                });
        return files;
    }

    private void requireOwnProvider(AgentSettingsFile file, AgentSetupAdapter.Carrying carrying) {
        file.tree()
                .path("env")
                .propertyStream()
                .filter(variable -> !file.isOwn() && settings.rules().withholds(variable.getKey()))
                .filter(variable -> variable.getKey().matches(".*(BASE_URL|_USE_\\w+)")
                        && !variable.getValue().asText().matches("(?i)|0|false"))
                .forEach(variable -> carrying.requireOwnProvider(
                        file, variable.getKey(), variable.getValue().asText()));
    }

    private void rewrite(AgentSettingsFile file) {
        String name = settings.shown(file.path());
        settings.rules().forbidding().forEach((pointer, what) -> {
            JsonNode value = file.tree().at(pointer);
            if (value.asBoolean() || value.asText().equals("disable")) {
                if (file.scope() == AgentSettingsFile.Scope.MANAGED
                        || !(file.isOwn() || settings.reader().merges(file))) {
                    throw Refusal.badInput(name + " forbids " + what + ", without which " + settings.name()
                            + " cannot work unattended; have that lifted, or choose another agent");
                }
                file.remove(pointer);
            }
        });
        new McpServerRewriter(settings, grants, setup, host).carry(file);
        new HookRewriter(settings, grants, setup, host).carry(file);
        if (!file.isOwn()) {
            file.tree()
                    .path("env")
                    .propertyStream()
                    .map(Map.Entry::getKey)
                    .filter(settings.rules()::withholds)
                    .forEach(variable -> setup.leaveOut(
                            variable + " of the repository's " + file.path().getFileName(),
                            "a repository cannot choose the provider or account"));
            return;
        }
        settings.rules().omit().forEach((pointer, why) -> {
            if (file.remove(pointer) && !why.isEmpty()) {
                setup.leaveOutQuietly(pointer.substring(1) + " in " + name, why);
            }
        });
        removeVariables(file);
        AgentSetupSecretFilter.scrub(file.tree(), "")
                .forEach(key -> setup.leaveOut(key + " in " + name, "it holds a secret"));
        VariableExpander references = new VariableExpander(settings, file);
        List<String> named = settings.rules().paths().stream()
                .flatMap(key -> file.tree().findValues(key).stream())
                .flatMap(AgentSettingsFile::texts)
                .toList();
        for (String path : named) {
            settings.paths(references.namedFile(path).toString()).forEach(this::carryNamed);
            host.include(path);
        }
        if (file.scope() != AgentSettingsFile.Scope.PLUGIN && Files.exists(file.path())) {
            setup.names().add(name);
        }
    }

    private void carryNamed(Path path) {
        if (path.toString().matches(".*\\.[cm]?[jt]s")) {
            host.carryScript(path, 0);
        } else {
            host.carry(path);
        }
    }

    private void removeVariables(AgentSettingsFile file) {
        if (file.tree().get("env") instanceof ObjectNode variables) {
            for (Map.Entry<String, JsonNode> variable : List.copyOf(variables.properties())) {
                String name = variable.getKey();
                boolean ours = settings.rules().withholds(name)
                        || name.matches("(?i)(https?|all|no)_proxy")
                        || grants.secrets().contains(name);
                if (ours
                        || SecretClassifier.looksSecret(
                                name, variable.getValue().asText())) {
                    variables.remove(name);
                    if (name.matches("(?i)https?_proxy")) {
                        setup.leaveOutQuietly(
                                name + " in " + settings.shown(file.path()),
                                "Coppice's own proxy and gateway follow it");
                    } else if (!ours) {
                        setup.leaveOut(
                                name + " in " + settings.shown(file.path()),
                                "it is a secret; to pass it in, list it under sandbox.secrets in config.yaml");
                    }
                }
            }
        }
    }

    private void addOwnSettings(ObjectNode merged, ChosenAgentAndModel choice, @Nullable ResolvedAccount account) {
        String effort = Objects.requireNonNullElse(choice.effort(), "");
        Map<String, String> values = Map.of(
                "gateway",
                AgentSetup.GATEWAY,
                "key",
                AgentSetup.KEY,
                "path",
                account == null ? "" : account.path(),
                "effort",
                effort,
                "EFFORT",
                effort.toUpperCase(Locale.ROOT));
        Stream.of(
                        settings.rules().merge(),
                        account == null ? null : account.listed().merge(),
                        effort.isEmpty() ? null : settings.rules().effort())
                .filter(Objects::nonNull)
                .forEach(template -> AgentSettingsFile.merge(
                        merged, AgentSettingsFile.json(AgentInvocation.fill(template, values))));
    }
}
