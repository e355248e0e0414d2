package dev.coppice.orchestrator.agents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.config.settings.AgentDefinition;
import dev.coppice.orchestrator.config.settings.AgentSetupDescriptor;
import dev.coppice.orchestrator.config.settings.HomeSettings;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.output.TerminalText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one agent would find at its start, from one shell and in one checkout: its folder, settings and variables. Blocks. */
public final class AgentStartupSettings {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{([^}]+)}");

    private final Set<String> keyVariables = new HashSet<>();
    private final String name;
    private final AgentDefinition agent;
    private final Path home;
    private final Map<String, String> shell;
    private final CheckoutAgentSetupFinder checkout;
    private final AgentSetupAdapter reader;
    private final Path namedFolder;
    private final Path folder;
    private final List<AgentSettingsFile> files = new ArrayList<>();
    private final ObjectNode merged = AgentSettingsFile.object();
    private AgentVariables variables;

    /** Refuses settings that cannot be read. */
    public AgentStartupSettings(
            String name,
            AgentDefinition agent,
            Path home,
            Map<String, String> shell,
            CheckoutAgentSetupFinder checkout) {
        this.name = name;
        this.agent = agent;
        this.home = OptionalHostFiles.realPath(home).orElse(home);
        this.shell = shell;
        this.checkout = checkout;
        reader = AgentSetupAdapter.of(rules().reader());
        variables = new AgentVariables(shell);
        variables.addShell();
        namedFolder = first(rules().folder())
                .map(path -> HomeSettings.resolve(home, path))
                .orElse(home);
        folder = OptionalHostFiles.realPath(namedFolder).orElseGet(() -> inRealHome(namedFolder, home));
        readFiles();
        variables = readVariables();
    }

    private Path inRealHome(Path path, Path namedHome) {
        return path.startsWith(namedHome) ? home.resolve(namedHome.relativize(path)) : path;
    }

    private void readFiles() {
        for (String pattern : rules().files()) {
            if (isInCheckout(pattern)) {
                checkout.places(pattern)
                        .forEach(place -> checkout.settings(place).ifPresent(files::add));
            } else {
                paths(pattern)
                        .forEach(path -> AgentSettingsFile.read(
                                        path,
                                        path.startsWith("/etc")
                                                ? AgentSettingsFile.Scope.MANAGED
                                                : AgentSettingsFile.Scope.USER,
                                        null)
                                .ifPresent(files::add));
            }
        }
        reader.adjust(this, files);
        files.stream().filter(AgentSettingsFile::isOwn).forEach(file -> AgentSettingsFile.merge(merged, file.tree()));
    }

    static boolean isInCheckout(String pattern) {
        return !pattern.matches("[~/$].*");
    }

    private AgentVariables readVariables() {
        AgentVariables all = new AgentVariables(shell);
        for (String source : reader.variableSources(this)) {
            switch (source) {
                case "shell" -> all.addShell();
                case "settings" -> ownFilesByPrecedence().forEach(all::addSettings);
                default ->
                    (isInCheckout(source)
                                    ? checkout.untrackedFile(
                                            checkout.places(source).get(0))
                                    : path(source))
                            .filter(Files::isRegularFile)
                            .ifPresent(file ->
                                    all.addFile(file, variable -> reader.takesFromEnvFile(this, file, variable)));
            }
        }
        all.addShell();
        return all;
    }

    private List<AgentSettingsFile> ownFilesByPrecedence() {
        List<AgentSettingsFile> own =
                new ArrayList<>(files.stream().filter(AgentSettingsFile::isOwn).toList());
        Collections.reverse(own);
        return own;
    }

    public String name() {
        return name;
    }

    public AgentDefinition agent() {
        return agent;
    }

    AgentSetupDescriptor rules() {
        return agent.rules();
    }

    AgentSetupAdapter reader() {
        return reader;
    }

    Path home() {
        return home;
    }

    CheckoutAgentSetupFinder checkout() {
        return checkout;
    }

    /** The real path of the agent's config folder. */
    Path folder() {
        return folder;
    }

    /** The same as the user names it, perhaps through links. */
    Path namedFolder() {
        return namedFolder;
    }

    /** The lowest in precedence first. */
    List<AgentSettingsFile> files() {
        return files;
    }

    /** In the user's own settings, merged. */
    JsonNode at(String pointer) {
        return merged.at(pointer);
    }

    /** All the settings merged, the repository's too. */
    ObjectNode withRepositorySettings() {
        ObjectNode all = AgentSettingsFile.object();
        files.forEach(file -> AgentSettingsFile.merge(all, file.tree()));
        return all;
    }

    /** The file that gets Coppice's own settings. */
    Path mergeTarget() {
        return path(Objects.requireNonNull(rules().mergeInto())).orElseThrow();
    }

    /** The model that the agent's own settings choose, or the repository's. */
    public @Nullable String model() {
        ObjectNode all = withRepositorySettings();
        return rules().model().stream()
                .flatMap(template -> (template.matches("\\$\\{/[^}]+}")
                                ? Optional.of(all.at(template.substring(2, template.length() - 1))
                                                .asText(""))
                                        .filter(model -> !model.isBlank())
                                : first(List.of(template)))
                        .stream())
                .findFirst()
                .map(model -> TerminalText.line(model, 200))
                .orElse(null);
    }

    public Optional<String> variable(String variable) {
        return variables.get(variable).map(AgentVariables.Variable::value);
    }

    Set<String> variableNames() {
        return variables.names();
    }

    /** What a task must keep of this shell to find the same settings again. */
    public Map<String, String> harmlessVariables() {
        Map<String, String> harmless = variables.harmlessOfShell(rules()::steers);
        harmless.keySet().removeIf(name -> keyVariables.contains(name) || agent().readsSecretFrom(name));
        return harmless;
    }

    CredentialSource credentialIn(String variable) {
        keyVariables.add(variable);
        return variables
                .get(variable)
                .<CredentialSource>map(found -> found.file() == null
                        ? new CredentialSource.Value(found.value(), "the variable " + variable, variable)
                        : new CredentialSource.Value(found.value(), variable + " in " + shown(found.file()), null))
                .orElse(new CredentialSource.Unset(List.of(variable)));
    }

    CredentialSource credentialAt(String pointer) {
        return ownFilesByPrecedence().stream()
                .filter(file -> !file.tree().at(pointer).asText("").isBlank())
                .findFirst()
                .<CredentialSource>map(file -> new CredentialSource.Value(
                        file.tree().at(pointer).asText().strip(), shown(file.path()), null))
                .orElse(new CredentialSource.Unset(List.of()));
    }

    /** Fills in <code>${VARIABLE}</code>, <code>${/json/pointer}</code> and <code>${folder}</code>. Empty if any is unset. */
    Optional<String> fill(String template) {
        List<Optional<String>> values = REFERENCE
                .matcher(template)
                .results()
                .map(reference -> lookUp(reference.group(1)))
                .toList();
        Iterator<Optional<String>> next = values.iterator();
        return values.stream().anyMatch(Optional::isEmpty)
                ? Optional.empty()
                : Optional.of(REFERENCE
                        .matcher(template)
                        .replaceAll(reference ->
                                Matcher.quoteReplacement(next.next().orElseThrow())));
    }

    private Optional<String> lookUp(String reference) {
        if (reference.equals("folder")) {
            return Optional.of(folder.toString());
        }
        if (!reference.startsWith("/")) {
            return variable(reference);
        }
        JsonNode value = at(reference);
        return Optional.of(value.isContainerNode() && !value.isEmpty() ? "set" : value.asText(""))
                .filter(text -> !text.isBlank());
    }

    /** Conditions joined by {@code &}. Each is a template that is filled and is not off, or {@code TEMPLATE=VALUE}; {@code !} negates it. */
    boolean holds(String conditions) {
        return Stream.of(conditions.split(" & ")).allMatch(condition -> {
            String[] sides = condition.replaceFirst("^!", "").split("=", 2);
            return condition.startsWith("!")
                    != fill(sides[0])
                            .filter(value ->
                                    sides.length == 2 ? value.equals(sides[1]) : !value.matches("(?i)0|false|no|off"))
                            .isPresent();
        });
    }

    /** The first that can be filled. One of the form {@code CONDITION -> TEMPLATE} counts only if its condition holds. */
    public Optional<String> first(List<String> templates) {
        return templates.stream()
                .map(template -> template.split(" -> ", 2))
                .filter(parts -> parts.length == 1 || holds(parts[0]))
                .flatMap(parts -> fill(parts[parts.length - 1]).stream())
                .findFirst();
    }

    Optional<Path> path(String template) {
        return first(List.of(template)).map(path -> HomeSettings.resolve(home, path));
    }

    /** Those that exist. A star stands for any part of one name. */
    List<Path> paths(String template) {
        Optional<Path> pattern = path(template);
        List<Path> found = pattern.isEmpty() ? List.of() : List.of(Path.of("/"));
        for (Path part : pattern.orElse(Path.of(""))) {
            String glob = part.toString();
            found = found.stream()
                    .flatMap(parent -> glob.contains("*")
                            ? FileTrees.children(parent).stream()
                                    .filter(child ->
                                            AgentSetupDescriptor.matches(glob, String.valueOf(child.getFileName())))
                                    .sorted()
                            : Stream.of(parent.resolve(glob)))
                    .filter(Files::exists)
                    .toList();
        }
        return found;
    }

    /** A path as the user wrote it, where a relative one starts at {@code from}. */
    Path resolve(String path, Path from) {
        return HomeSettings.resolve(path.startsWith("~") ? home : from, path);
    }

    /** As the user would write it. */
    String shown(Path path) {
        return path.startsWith(home) ? "~/" + home.relativize(path) : path.toString();
    }
}
