package dev.coppice.orchestrator.evidence;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the scripts of a package.json, and the rules of a Makefile, through which a check starts the tests. */
final class MakeAndNpmTestFinder {
    private static final Pattern NAMED_AS_TEST =
            Pattern.compile("(?i)(pre|post)?(test|check|lint|spec|verify|ci|e2e|cover|unit).*");
    private static final Pattern NAMED_AS_BUILD =
            Pattern.compile("(?i)(build|install|compile|generate|prepare|deps)\\b.*");
    private static final Pattern COMPILES = Pattern.compile("\\$[@<^]|\\$\\((CC|CXX|AR|LD)\\)| -o ");
    /** A rule or a variable, under a plain name. */
    private static final Pattern RULE = Pattern.compile("(?m)^([\\w-]++) *+[:?+=].*+\\n?+(?:\\t.*+\\n?+)*+");

    private MakeAndNpmTestFinder() {}

    /** {@code bodies} has each one's text by its name. Those that build the code are left out, as it may need them changed. */
    static Set<String> among(Map<String, String> bodies, String check) {
        Set<String> found = new TreeSet<>();
        Deque<String> left = new ArrayDeque<>(words(check));
        bodies.keySet().stream().filter(NAMED_AS_TEST.asMatchPredicate()).forEach(left::add);
        while (!left.isEmpty()) {
            String name = left.remove();
            String body = bodies.get(name);
            if (body != null && !NAMED_AS_BUILD.matcher(name).matches() && found.add(name)) {
                left.addAll(words(body));
            }
        }
        return found;
    }

    /** By name. A rule that compiles is left out, and so is Make's usual default. */
    static Map<String, String> rules(String makefile) {
        Map<String, String> rules = new TreeMap<>();
        RULE.matcher(makefile).results().forEach(rule -> rules.merge(rule.group(1), rule.group(), String::concat));
        rules.remove("all");
        // A variable counts only by its own name, since a test's rule also names those that list the sources.
        rules.entrySet()
                .removeIf(rule -> rule.getValue().matches("(?s)\\S+? *[:?+]?=.*")
                        && !NAMED_AS_TEST.matcher(rule.getKey()).matches());
        rules.values().removeIf(COMPILES.asPredicate());
        return rules;
    }

    static Map<String, String> scripts(JsonNode manifest) {
        return manifest.path("scripts")
                .propertyStream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, script -> script.getValue().asText()));
    }

    private static List<String> words(String text) {
        return Stream.of(text.split("[^\\w:.-]+"))
                .map(word -> word.replaceFirst(":+$", ""))
                .toList();
    }
}
