package dev.coppice.orchestrator.agents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.worker.home.CachingCredentialScanner;
import dev.coppice.worker.home.ExposedCredentialFileFinder;
import dev.coppice.worker.spec.HomeSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Keeps secrets out of what is carried: values out of settings, and whole files out of folders. Blocks. */
final class AgentSetupSecretFilter {
    private AgentSetupSecretFilter() {}

    static boolean isIn(Path file, CollectedAgentSetup setup) {
        return setup.hidden().contains(file)
                || !CachingCredentialScanner.in(
                                new ExposedCredentialFileFinder.Given(file, "", false, false, List.of()))
                        .isEmpty();
    }

    /** A file that the user lists in config.yaml is given on purpose. */
    static void hideFiles(AgentStartupSettings settings, ConfiguredSandboxAccess grants, CollectedAgentSetup setup) {
        HomeSpec carried = new HomeSpec(
                settings.home(),
                List.copyOf(setup.copy()),
                List.copyOf(setup.readOnly()),
                List.of(),
                List.copyOf(setup.hidden()),
                Map.of());
        List<Path> files = new ArrayList<>(ExposedCredentialFileFinder.inHome(carried).stream()
                .map(ExposedCredentialFileFinder.Given::path)
                .toList());
        ExposedCredentialFileFinder.deepInMounted(carried).forEach(file -> files.add(file.path()));
        for (Path file : files) {
            if (!grants.shows(file) && !setup.hidden().contains(file) && isIn(file, setup)) {
                setup.hidden().add(file);
                setup.leftOut()
                        .add(new OmittedSetupPart(
                                settings.shown(file),
                                "it holds a secret; to pass it in, list it under sandbox.home.copy in config.yaml",
                                !file.toString().contains("/plugins/marketplaces/")));
            }
        }
        settings.checkout().root().ifPresent(root -> {
            for (String path : List.copyOf(setup.included())) {
                if (isIn(root.resolve(path), setup)) {
                    setup.included().remove(path);
                    setup.leaveOut(
                            path, "it holds a secret; to pass it in, list it under sandbox.include in config.yaml");
                }
            }
        });
    }

    /** Removes each setting that is a secret, and cuts secrets out of longer texts. Returns the keys concerned. */
    static List<String> scrub(JsonNode node, String key) {
        List<String> found = new ArrayList<>();
        if (node instanceof ObjectNode object) {
            for (Map.Entry<String, JsonNode> entry : List.copyOf(object.properties())) {
                found.addAll(scrub(
                        entry.getValue(),
                        entry.getKey(),
                        text -> object.put(entry.getKey(), text),
                        () -> object.remove(entry.getKey())));
            }
        } else if (node instanceof ArrayNode array) {
            for (int index = array.size() - 1; index >= 0; index--) {
                int at = index;
                found.addAll(scrub(array.get(at), key, text -> array.set(at, text), () -> array.remove(at)));
            }
        }
        return found;
    }

    private static List<String> scrub(JsonNode value, String key, Consumer<String> replace, Runnable remove) {
        if (!value.isTextual()) {
            return scrub(value, key);
        }
        Set<String> secrets = SecretClassifier.in(key, value.asText());
        String rest = secrets.stream()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .reduce(value.asText(), (text, secret) -> text.replace(secret, "[removed]"));
        if (secrets.isEmpty()) {
            return List.of();
        }
        if (rest.equals(value.asText()) || rest.matches("(\\w+ )?\\[removed]")) {
            remove.run();
        } else {
            replace.accept(rest);
        }
        return List.of(key);
    }
}
