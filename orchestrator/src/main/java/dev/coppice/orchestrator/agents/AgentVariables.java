package dev.coppice.orchestrator.agents;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.text.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An agent's variables: the shell's, with what its settings and {@code .env} files add. */
final class AgentVariables {
    private static final Pattern ASSIGNMENT = Pattern.compile(
            "(?m)^\\h*(?:export\\h+)?([A-Za-z_]\\w*)(?:\\h*=|:\\h)\\h*(?:\"([^\"]*)\"|'([^']*)'|([^#\\n]*))");

    private final Map<String, String> shell;
    private final Map<String, Variable> all = new TreeMap<>();
    private final Set<String> used = ConcurrentHashMap.newKeySet();

    /** {@code file} is null for the shell's own. */
    record Variable(String value, @Nullable Path file) {
        @Override
        public String toString() {
            return "Variable[" + file + "]";
        }
    }

    AgentVariables(Map<String, String> shell) {
        this.shell = shell;
    }

    /** Each of these adds only what is not set yet. */
    void addShell() {
        shell.forEach((name, value) -> add(name, value, null));
    }

    void addSettings(AgentSettingsFile file) {
        file.tree()
                .path("env")
                .properties()
                .forEach(entry -> add(entry.getKey(), entry.getValue().asText(), file.path()));
    }

    void addFile(Path file, Predicate<String> wanted) {
        try {
            Map<String, String> assigned = new HashMap<>();
            ASSIGNMENT
                    .matcher(TextFiles.decode(Files.readAllBytes(file), file.toString()))
                    .results()
                    .forEach(line -> assigned.put(
                            line.group(1), line.group(line.group(2) != null ? 2 : line.group(3) != null ? 3 : 4)));
            assigned.keySet().stream().filter(wanted).forEach(name -> add(name, assigned.getOrDefault(name, ""), file));
        } catch (IOException e) {
            throw Refusal.badInput("cannot read " + file + "; check its permissions");
        }
    }

    private void add(String name, String value, @Nullable Path file) {
        if (value.indexOf('\0') < 0) {
            all.putIfAbsent(name, new Variable(value.strip(), file));
        }
    }

    /** An empty one counts as unset. */
    Optional<Variable> get(String name) {
        used.add(name);
        return Optional.ofNullable(all.get(name))
                .filter(variable -> !variable.value().isEmpty());
    }

    Set<String> names() {
        return all.keySet();
    }

    /** Those of the shell that have been asked for or that {@code more} picks, and that hold no secret. */
    Map<String, String> harmlessOfShell(Predicate<String> more) {
        Map<String, String> harmless = new TreeMap<>(shell);
        harmless.entrySet()
                .removeIf(entry -> !(used.contains(entry.getKey()) || more.test(entry.getKey()))
                        || SecretClassifier.looksSecret(entry.getKey(), entry.getValue()));
        return harmless;
    }
}
