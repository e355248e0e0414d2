package dev.coppice.orchestrator.agents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.text.TextFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Gemini CLI heeds a project only if it is trusted, and a managed file only if root owns it, which none does inside. A
 * project's file could also send it past the gateway. So all of them are merged into the user's, and it reads no other.
 */
final class GeminiSetupAdapter implements AgentSetupAdapter {
    private static final List<String> NOT_FROM_A_PROJECT = List.of(
            "/security",
            "/hooksConfig",
            "/policyPaths",
            "/adminPolicyPaths",
            "/tools/sandbox",
            "/telemetry",
            "/admin",
            "/advanced");

    @Override
    public void adjust(AgentStartupSettings settings, List<AgentSettingsFile> files) {
        boolean trusted = isTrusted(settings, files);
        files.removeIf(file -> !trusted && (file.scope() == AgentSettingsFile.Scope.LOCAL || !file.isOwn()));
    }

    private static boolean isTrusted(AgentStartupSettings settings, List<AgentSettingsFile> files) {
        if (settings.holds("${GEMINI_RESTRICTED_MODE}") || settings.holds("${GEMINI_CLI_TRUST_WORKSPACE}=false")) {
            return false;
        }
        if (settings.holds("${GEMINI_CLI_TRUST_WORKSPACE}")
                || files.stream()
                        .anyMatch(file -> (file.scope() == AgentSettingsFile.Scope.USER
                                        || file.scope() == AgentSettingsFile.Scope.MANAGED)
                                && !file.tree()
                                        .at("/security/folderTrust/enabled")
                                        .asBoolean(true))) {
            return true;
        }
        Path list = settings.path("${GEMINI_CLI_TRUSTED_FOLDERS_PATH}")
                .orElse(settings.folder().resolve("trustedFolders.json"));
        return AgentSettingsFile.treeOf(list)
                .propertyStream()
                .filter(rule -> settings.checkout()
                        .folder()
                        .filter(root -> {
                            Path folder = Path.of(rule.getKey().replace("\0", ""));
                            return root.startsWith(
                                    rule.getValue().asText().equals("TRUST_PARENT")
                                            ? folder.resolveSibling("")
                                            : folder);
                        })
                        .isPresent())
                .max(Comparator.comparingInt(rule -> rule.getKey().length()))
                .filter(rule -> rule.getValue().asText().startsWith("TRUST"))
                .isPresent();
    }

    /** It loads only the first such file that it finds, and none of a {@code .gemini} folder unless the project is trusted. */
    @Override
    public List<String> variableSources(AgentStartupSettings settings) {
        boolean trusted = isTrusted(settings, settings.files());
        List<String> names = Stream.of(".gemini/.env", ".env")
                .filter(name -> name.equals(".env")
                        ? !settings.at("/advanced/ignoreLocalEnv").asBoolean()
                        : trusted)
                .toList();
        CheckoutAgentSetupFinder checkout = settings.checkout();
        Stream<Path> upwards = checkout.folder().stream()
                .flatMap(start -> Stream.iterate(start, Objects::nonNull, Path::getParent))
                .takeWhile(folder -> !folder.equals(settings.home()))
                .flatMap(folder -> names.stream().map(folder::resolve))
                .filter(file -> !checkout.contains(file)
                        || checkout.untrackedFile(checkout.root()
                                        .orElseThrow()
                                        .relativize(file)
                                        .toString())
                                .isPresent());
        Stream<Path> own =
                Stream.of(settings.folder().resolve(".env"), settings.home().resolve(".env"));
        return Stream.concat(
                        Stream.of("shell"),
                        Stream.concat(upwards, own)
                                .filter(Files::isRegularFile)
                                .map(Path::toString)
                                .limit(1))
                .toList();
    }

    /** From a folder that is not trusted, it takes keys but no address. */
    @Override
    public boolean takesFromEnvFile(AgentStartupSettings settings, Path file, String variable) {
        return file.startsWith(settings.folder())
                || file.equals(settings.home().resolve(".env"))
                || variable.matches("(GEMINI|GOOGLE)_API_KEY|GOOGLE_CLOUD_(PROJECT|LOCATION)")
                || isTrusted(settings, settings.files());
    }

    @Override
    public boolean merges(AgentSettingsFile file) {
        return file.scope() != AgentSettingsFile.Scope.PLUGIN;
    }

    @Override
    public void beforeRewriting(Carrying carrying) {
        for (AgentSettingsFile file : carrying.files()) {
            boolean redirects = false;
            for (JsonNode holder : file.tree().findParents("httpOptions")) {
                redirects |= ((ObjectNode) holder).remove("httpOptions") != null;
            }
            if (redirects) {
                carrying.setup()
                        .leaveOut(
                                "httpOptions in " + carrying.settings().shown(file.path()),
                                "it would lead past the gateway; set GOOGLE_GEMINI_BASE_URL instead");
            }
            if (!file.isOwn()) {
                NOT_FROM_A_PROJECT.stream()
                        .filter(file::remove)
                        .forEach(pointer -> carrying.setup()
                                .leaveOut(
                                        pointer.substring(1) + " in the repository's settings.json",
                                        "a repository cannot change your account or guards"));
            }
            if (carrying.choice().effort() != null) {
                file.tree()
                        .findParents("thinkingLevel")
                        .forEach(holder -> ((ObjectNode) holder).remove("thinkingLevel"));
            }
        }
    }

    @Override
    public void finish(Carrying carrying) {
        AgentStartupSettings settings = carrying.settings();
        CollectedAgentSetup setup = carrying.setup();
        List<String> instructions = AgentSettingsFile.texts(settings.at("/context/fileName"))
                .filter(name -> name.matches("\\w[\\w.-]*\\.md"))
                .toList();
        instructions.stream()
                .map(settings.folder()::resolve)
                .filter(Files::isRegularFile)
                .forEach(carrying.host()::carryInstructions);
        setup.included()
                .addAll(settings.checkout()
                        .untracked(instructions.stream()
                                .flatMap(name -> settings.checkout().atEveryLevel(name).stream())
                                .toList()));
        settings.paths("${GEMINI_SYSTEM_MD}").stream()
                .filter(Files::isRegularFile)
                .forEach(carrying.host()::carry);
        List<Path> policies = settings.paths("/etc/gemini-cli/policies/*.toml");
        Path inside = settings.folder().resolve("managed-policies");
        policies.forEach(policy -> setup.settings()
                .put(inside.resolve(String.valueOf(policy.getFileName())), TextFiles.readOrEmpty(policy)));
        if (!policies.isEmpty()) {
            setup.arguments().addAll(List.of("--admin-policy", inside.toString()));
        }
        settings.checkout().folder().ifPresent(folder -> carryProject(carrying, folder));
    }

    private static void carryProject(Carrying carrying, Path root) {
        AgentStartupSettings settings = carrying.settings();
        String slug = AgentSettingsFile.treeOf(settings.folder().resolve("projects.json"))
                .path("projects")
                .path(root.toString())
                .asText();
        if (slug.matches("\\w[\\w.-]*")) {
            ObjectNode projects = AgentSettingsFile.object();
            projects.putObject("projects").put(root.toString(), slug);
            carrying.setup().settings().put(settings.folder().resolve("projects.json"), projects.toString());
            settings.paths("${folder}/tmp/" + slug + "/memory").forEach(memory -> {
                carrying.host().carry(memory);
                carrying.setup().names().add("the project's memory");
            });
        }
    }
}
