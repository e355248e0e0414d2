package dev.coppice.orchestrator.agents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.worker.journal.TextListHash;
import dev.coppice.worker.spec.SandboxPaths;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Carries the MCP servers of a settings file, or takes out those that cannot work inside. Blocks. */
record McpServerRewriter(
        AgentStartupSettings settings,
        ConfiguredSandboxAccess grants,
        CollectedAgentSetup setup,
        ReferencedFileCollector host) {
    private static final Set<String> NEED_THE_HOST = Set.of("docker", "podman", "nerdctl", "ssh", "flatpak");

    void carry(AgentSettingsFile file) {
        String key = settings.rules().servers();
        for (JsonNode parent : key == null ? List.<JsonNode>of() : holders(file.tree(), key)) {
            ObjectNode servers = (ObjectNode) parent.get(key);
            for (Map.Entry<String, JsonNode> server : List.copyOf(servers.properties())) {
                if (server.getValue() instanceof ObjectNode entry
                        && (entry.has("command")
                                || RemoteMcpAndHookRewriter.urlKey(entry).isPresent())) {
                    carry(servers, server.getKey(), entry, file);
                }
            }
        }
    }

    /** At the top, and in the entries of projects. */
    private static List<JsonNode> holders(ObjectNode tree, String key) {
        return Stream.concat(Stream.of(tree), tree.path("projects").valueStream())
                .filter(holder -> holder.path(key).isObject())
                .toList();
    }

    private void carry(ObjectNode servers, String name, ObjectNode entry, AgentSettingsFile file) {
        String what = "the MCP server " + name;
        VariableExpander references = new VariableExpander(settings, file);
        if (!entry.path("enabled").asBoolean(true)) {
            if (file.isOwn()) {
                servers.remove(name);
            }
            return;
        }
        if (!file.isOwn()) {
            examine(what + " of the repository", entry, references);
            return;
        }
        Optional<String> problem = entry.has("command")
                ? local(what, entry, references)
                : new RemoteMcpAndHookRewriter(settings, grants, setup)
                        .relay(
                                TextListHash.of(List.of(
                                                file.path().toString(),
                                                name,
                                                entry.toString().length()))
                                        .substring(0, 12),
                                entry,
                                references);
        if (problem.isPresent()) {
            servers.remove(name);
            setup.leaveOut(what, problem.get());
        } else {
            setup.names().add(what);
        }
    }

    /** A repository's server gets nothing of the user's, so it is only named if it needs any. */
    private void examine(String what, ObjectNode entry, VariableExpander references) {
        List<String> secrets = references.secrets(entry.toString()).stream()
                .filter(name -> !grants.secrets().contains(name))
                .toList();
        List<Path> unseen = host.needs(command(entry, references), null).files().stream()
                .filter(file -> !host.isInside(file))
                .toList();
        if (!unseen.isEmpty()) {
            setup.leaveOut(
                    what,
                    "a repository's file cannot bring in " + settings.shown(unseen.get(0))
                            + "; list it under sandbox.mounts in config.yaml");
        } else if (!secrets.isEmpty()) {
            setup.leaveOut(what, needsSecret(secrets.get(0)));
        }
    }

    private static List<String> command(ObjectNode entry, VariableExpander references) {
        return Stream.of(entry.path("command"), entry.path("args"))
                .flatMap(AgentSettingsFile::texts)
                .map(references::located)
                .toList();
    }

    private Optional<String> local(String what, ObjectNode entry, VariableExpander references) {
        List<String> command = command(entry, references);
        String line = String.join(" ", command);
        if (!command.isEmpty() && NEED_THE_HOST.contains(command.get(0).replaceFirst(".*/", ""))) {
            return Optional.of(command.get(0) + " does not work in the sandbox");
        }
        if (!SecretClassifier.in("command", line).isEmpty()
                || command.stream()
                        .skip(1)
                        .anyMatch(word -> SecretClassifier.isSecretArgument(word)
                                || !SecretClassifier.in("args", word).isEmpty())) {
            return Optional.of(
                    "its command line holds a secret; move that to a variable, and list it under sandbox.secrets in config.yaml");
        }
        List<String> needed = new ArrayList<>(references.secrets(line));
        needed.addAll(rewriteVariables(entry, references));
        Optional<String> unlisted =
                needed.stream().filter(name -> !grants.secrets().contains(name)).findFirst();
        Path folder = entry.path("cwd").isTextual()
                ? settings.resolve(
                        references.located(entry.get("cwd").asText()),
                        Objects.requireNonNullElse(references.file().pluginRoot(), SandboxPaths.WORKSPACE))
                : null;
        FilesNamedByCommand needs = host.needs(command, folder);
        if (unlisted.isPresent() || needs.problem() != null) {
            return unlisted.map(McpServerRewriter::needsSecret).or(() -> Optional.ofNullable(needs.problem()));
        }
        host.carry(needs);
        host.includeScripts(command);
        VariableExpander.names(entry.path("command") + " " + entry.path("args"))
                .forEach(name -> setup.passIfHarmless(settings, name));
        needs.unseenFolders()
                .forEach(unseen -> setup.leaveOut(
                        settings.shown(unseen) + ", which " + what + " names",
                        "to show it, list it under sandbox.mounts in config.yaml"));
        return Optional.empty();
    }

    /** Has the server take each secret from the variable of that name, and returns those names. */
    private List<String> rewriteVariables(ObjectNode entry, VariableExpander references) {
        List<String> secrets = new ArrayList<>();
        for (JsonNode name : entry.path("env_vars")) {
            secrets.addAll(references.secrets("${" + name.asText() + "}"));
            setup.passIfHarmless(settings, name.asText());
        }
        if (!(entry.get(entry.has("environment") ? "environment" : "env") instanceof ObjectNode variables)) {
            return secrets;
        }
        for (Map.Entry<String, JsonNode> variable : List.copyOf(variables.properties())) {
            String name = variable.getKey();
            String value = variable.getValue().asText();
            List<String> referred = references.secrets(value);
            if (!referred.isEmpty()
                    && (grants.secrets().containsAll(referred)
                            || !grants.secrets().contains(name))) {
                secrets.addAll(referred);
            } else if (!referred.isEmpty()
                    || VariableExpander.FILE.matcher(value).find()
                    || (!value.isEmpty() && SecretClassifier.looksSecret(name, references.harmless(value)))) {
                secrets.add(name);
                refer(entry, variables, name);
            } else {
                variables.put(name, references.harmless(value));
            }
        }
        return secrets;
    }

    private void refer(ObjectNode entry, ObjectNode variables, String name) {
        String reference = settings.rules().reference();
        if (reference == null) {
            variables.remove(name);
            entry.withArrayProperty("env_vars").add(name);
        } else {
            variables.put(name, reference.replace("NAME", name));
        }
    }

    private static String needsSecret(String name) {
        return "it needs the secret " + name + " inside; to pass that in, list it under sandbox.secrets in config.yaml";
    }
}
