package dev.coppice.orchestrator.agents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.config.yaml.YamlFile;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.text.TextFiles;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.spec.AgentSetup;
import dev.coppice.worker.spec.SandboxPaths;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Claude Code keeps servers and approvals by project in {@code .claude.json}, and reads instructions from the folders above a project. */
final class ClaudeSetupAdapter implements AgentSetupAdapter {
    private static final String STATE = ".claude.json";
    private static final List<String> KEPT = List.of(
            "mcpServers",
            "projects",
            "primaryApiKey",
            "theme",
            "cachedGrowthBookFeatures",
            "cachedStatsigGates",
            "cachedDynamicConfigs");
    private static final List<String> KEPT_OF_PROJECT = List.of(
            "mcpServers",
            "hasTrustDialogAccepted",
            "hasClaudeMdExternalIncludesApproved",
            "enabledMcpjsonServers",
            "disabledMcpjsonServers",
            "enabledMcpServers",
            "disabledMcpServers");
    private static final List<String> INSTRUCTIONS = List.of("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md");
    private static final Pattern FRONT_MATTER = Pattern.compile("(?s)\uFEFF?---\\r?\\n(.*?)\\n---");
    private static final int LONGEST_SLUG = 200;

    @Override
    public void adjust(AgentStartupSettings settings, List<AgentSettingsFile> files) {
        Path state = (settings.variable("CLAUDE_CONFIG_DIR").isPresent() ? settings.folder() : settings.home())
                .resolve(STATE);
        ObjectNode tree = AgentSettingsFile.treeOf(state).retain(KEPT);
        JsonNode project = Stream.of(
                        settings.checkout().mainRoot(),
                        settings.checkout().root(),
                        settings.checkout().folder())
                .flatMap(Optional::stream)
                .map(root -> tree.path("projects").path(root.toString()))
                .filter(JsonNode::isObject)
                .findFirst()
                .orElseGet(AgentSettingsFile::object);
        tree.putObject("projects")
                .set(
                        SandboxPaths.WORKSPACE.toString(),
                        project instanceof ObjectNode entry
                                ? entry.retain(KEPT_OF_PROJECT)
                                : AgentSettingsFile.object());
        files.add(0, new AgentSettingsFile(state, AgentSettingsFile.Scope.USER, tree, null));
    }

    private static ObjectNode project(List<AgentSettingsFile> files) {
        return files.get(0).tree().withObjectProperty("projects").withObjectProperty(SandboxPaths.WORKSPACE.toString());
    }

    @Override
    public List<Path> plugins(AgentStartupSettings settings) {
        ObjectNode enabled = AgentSettingsFile.object();
        settings.files()
                .forEach(file -> AgentSettingsFile.merge(enabled, file.tree().path("enabledPlugins")));
        return AgentSettingsFile.treeOf(settings.folder().resolve("plugins/installed_plugins.json"))
                .path("plugins")
                .propertyStream()
                .filter(plugin -> enabled.path(plugin.getKey()).asBoolean())
                .flatMap(plugin -> plugin.getValue().findValuesAsText("installPath").stream())
                .flatMap(path -> settings.paths(path).stream())
                .map(path -> path.startsWith(settings.namedFolder())
                        ? settings.folder().resolve(settings.namedFolder().relativize(path))
                        : path)
                .distinct()
                .toList();
    }

    @Override
    public void beforeRewriting(Carrying carrying) {
        AgentStartupSettings settings = carrying.settings();
        ObjectNode project = project(carrying.files());
        Set<String> approved = Stream.of(project.path("enabledMcpjsonServers"), settings.at("/enabledMcpjsonServers"))
                .flatMap(JsonNode::valueStream)
                .map(JsonNode::asText)
                .collect(Collectors.toSet());
        // The servers of .mcp.json that the user wrote or approved by name become their own.
        for (AgentSettingsFile file : carrying.files()) {
            if (file.isNamed(".mcp.json")
                    && file.scope() != AgentSettingsFile.Scope.PLUGIN
                    && file.tree().get("mcpServers") instanceof ObjectNode servers) {
                for (Map.Entry<String, JsonNode> server : List.copyOf(servers.properties())) {
                    if ((file.isOwn() || approved.contains(server.getKey()))
                            && project.path("disabledMcpjsonServers")
                                    .valueStream()
                                    .noneMatch(name -> name.asText().equals(server.getKey()))) {
                        project.withObjectProperty("mcpServers")
                                .putIfAbsent(server.getKey(), servers.remove(server.getKey()));
                    }
                }
            }
        }
        carrying.files().removeIf(file -> file.isNamed(".mcp.json") && file.scope() == AgentSettingsFile.Scope.LOCAL);
        AgentSettingsFile.treeOf(settings.folder().resolve("plugins/known_marketplaces.json"))
                .findValuesAsText("installLocation")
                .stream()
                .flatMap(path -> settings.paths(path).stream())
                .filter(path -> !path.startsWith(settings.namedFolder()))
                .forEach(carrying.host()::carry);
        leaveOutSignedInServers(carrying);
        anchorLocalRules(carrying);
        carryFrontMatterHooks(carrying);
    }

    /** In a project's file, a rule's leading slash stands for the project. The merged file is elsewhere. */
    private static void anchorLocalRules(Carrying carrying) {
        for (AgentSettingsFile file : carrying.files()) {
            for (String kind :
                    file.scope() == AgentSettingsFile.Scope.LOCAL ? List.of("deny", "ask") : List.<String>of()) {
                if (file.tree().path("permissions").get(kind) instanceof ArrayNode rules) {
                    List<String> texts =
                            rules.valueStream().map(JsonNode::asText).toList();
                    rules.removeAll();
                    texts.stream()
                            .flatMap(rule -> Stream.of(
                                            carrying.settings()
                                                    .checkout()
                                                    .folder()
                                                    .orElseThrow(),
                                            SandboxPaths.WORKSPACE)
                                    .map(project -> rule.replaceFirst(
                                            "^(Read|Edit|Write)\\(/(?!/)",
                                            "$1(/" + Matcher.quoteReplacement(project + "/"))))
                            .distinct()
                            .forEach(rules::add);
                }
            }
        }
    }

    /** Agents and skills have hooks of their own. Only the guards of the session's agent are sure to be needed. */
    private static void carryFrontMatterHooks(Carrying carrying) {
        AgentStartupSettings settings = carrying.settings();
        for (Path file : Stream.of("agents/*.md", "skills/*/SKILL.md", "commands/*.md")
                .flatMap(pattern -> settings.paths("${folder}/" + pattern).stream())
                .toList()) {
            Matcher front = FRONT_MATTER.matcher(TextFiles.readOrEmpty(file));
            if (!front.lookingAt() || !front.group(1).contains("hooks:")) {
                continue;
            }
            try {
                JsonNode tree = new YamlFile(settings.shown(file), front.group(1)).tree();
                if (tree instanceof ObjectNode own
                        && file.resolveSibling("").endsWith("agents")
                        && own.path("name")
                                .asText()
                                .equals(settings.at("/agent").asText("-"))) {
                    carrying.ownHooks().add(new AgentSettingsFile(file, AgentSettingsFile.Scope.USER, own, null));
                } else {
                    tree.path("hooks")
                            .findValuesAsText("command")
                            .forEach(command -> carrying.host()
                                    .carry(carrying.host().needs(FilesNamedByCommand.words(command), null)));
                }
            } catch (Refusal broken) {
                carrying.setup()
                        .leaveOut(
                                "the scripts of the hooks in " + settings.shown(file),
                                "its front matter is not valid YAML");
            }
        }
    }

    private static void leaveOutSignedInServers(Carrying carrying) {
        ObjectNode logins =
                AgentSettingsFile.treeOrEmpty(carrying.settings().folder().resolve(".credentials.json"));
        for (String name : logins.path("mcpOAuth").findValuesAsText("serverName")) {
            for (JsonNode holder : List.of(carrying.files().get(0).tree(), project(carrying.files()))) {
                if (holder.path("mcpServers").path(name) instanceof ObjectNode server && !server.has("headers")) {
                    server.putObject("oauth");
                }
            }
        }
    }

    @Override
    public void afterRewriting(Carrying carrying) {
        // Its own screen would otherwise ask to sign in, and whether to use the placeholder.
        carrying.files()
                .get(0)
                .tree()
                .put("hasCompletedOnboarding", true)
                .putObject("customApiKeyResponses")
                .putArray("approved")
                .add(AgentSetup.KEY_END);
        carrying.settings()
                .checkout()
                .root()
                .ifPresent(root -> carrying.files()
                        .get(0)
                        .tree()
                        .withObjectProperty("projects")
                        .set(root.toString(), project(carrying.files())));
    }

    @Override
    public void finish(Carrying carrying) {
        AgentStartupSettings settings = carrying.settings();
        carrying.setup()
                .arguments()
                .addAll(List.of("--settings", settings.mergeTarget().toString()));
        // A repository could otherwise switch the user's guards off.
        carrying.merged().put("disableAllHooks", settings.at("/disableAllHooks").asBoolean());
        // It takes no model from a managed file while the gateway is its provider.
        settings.files().stream()
                .filter(file -> file.scope() == AgentSettingsFile.Scope.MANAGED
                        && file.tree().has("model"))
                .forEach(file -> carrying.merged().set("model", file.tree().get("model")));
        settings.checkout().root().ifPresent(root -> {
            carryMemory(carrying, settings.checkout().mainRoot().orElse(root));
            carryParentInstructions(carrying, root);
        });
    }

    private static void carryMemory(Carrying carrying, Path root) {
        AgentStartupSettings settings = carrying.settings();
        String slug = root.toString().replaceAll("[^A-Za-z0-9]", "-");
        Optional<Path> memory = settings.path("${/autoMemoryDirectory}")
                .or(() -> slug.length() <= LONGEST_SLUG
                        ? settings.path("${folder}/projects/" + slug + "/memory")
                        : settings.paths("${folder}/projects/" + slug.substring(0, LONGEST_SLUG) + "*/memory").stream()
                                .findFirst());
        memory.ifPresent(folder -> carrying.merged().put("autoMemoryDirectory", folder.toString()));
        memory.filter(Files::isDirectory).ifPresent(folder -> {
            carrying.host().carry(folder);
            carrying.setup().names().add("the project's memory");
        });
    }

    private static void carryParentInstructions(Carrying carrying, Path root) {
        AgentStartupSettings settings = carrying.settings();
        boolean mayImport = project(carrying.files())
                .path("hasClaudeMdExternalIncludesApproved")
                .asBoolean();

        for (int depth = 1; depth < root.getNameCount(); depth++) {
            Path parent = Path.of("/").resolve(root.subpath(0, depth));
            for (Path file : INSTRUCTIONS.stream()
                    .map(parent::resolve)
                    .filter(Files::isRegularFile)
                    .toList()) {
                if (!OptionalHostFiles.realPath(file)
                        .equals(OptionalHostFiles.realPath(settings.folder().resolve("CLAUDE.md")))) {
                    carrying.host().carry(file);
                    if (mayImport) {
                        carrying.host().carryImports(file, 0);
                    }
                    carrying.setup().names().add(settings.shown(file));
                }
            }
        }
    }
}
