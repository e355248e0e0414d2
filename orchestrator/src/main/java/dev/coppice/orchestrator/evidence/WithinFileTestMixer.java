package dev.coppice.orchestrator.evidence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.api.Json;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Mixes the files that hold both code or dependencies, and tests or their settings. Text is a byte to a character. */
final class WithinFileTestMixer {
    private static final String PACKAGE = "(?s)(.*/)?package\\.json";
    private static final String MAKEFILE = "(?s)(.*/)?(GNUm|M|m)akefile";
    private static final List<String> TEST_KEYS = List.of("jest", "mocha", "ava", "vitest", "nyc", "c8", "tap");

    /** The matches of {@code pattern} belong to the tests. {@code atEnd} if one that is new may stand at the file's end. */
    private record Part(Pattern file, Pattern pattern, boolean atEnd) {
        Part(String name, String pattern, boolean atEnd) {
            this(Pattern.compile("(?s)(.*/)?(" + name + ")"), Pattern.compile(pattern), atEnd);
        }

        List<String> in(String text) {
            return pattern.matcher(text).results().map(MatchResult::group).toList();
        }
    }

    private static final List<Part> PARTS = List.of(
            new Part(
                    "pyproject\\.toml|setup\\.cfg|Cargo\\.toml",
                    "(?ms)^\\[+(tool[.:](pytest|coverage|tox)|test]|profile\\.test).*?(?=^\\[|\\z)",
                    true),
            new Part(
                    "pom\\.xml",
                    "(?s)<plugin>\\s*+(<groupId>[^<]*+</groupId>\\s*+)?<artifactId>maven-(surefire|failsafe)-plugin.*?</plugin>",
                    false),
            new Part(
                    "pom\\.xml",
                    "<(skipTests|skipITs|testFailureIgnore|test|maven\\.test\\.[\\w.]+)>[^<]*+</\\1>",
                    false),
            new Part(
                    "build\\.gradle(\\.kts)?",
                    "(?m)^(tasks\\.)?(test|(named|withType)\\W+[tT]est\\b)[^{\\n]*+(\\{.*}$|\\{(?s:.*?)^}|$)\\n?",
                    true),
            new Part(
                    "CMakeLists\\.txt",
                    "(?im)^(add_test|set_tests_properties|enable_testing)\\s*+\\([^)]*+\\)\\n?",
                    true),
            new Part("[^/]+\\.rs", "(?ms)^#\\[cfg\\(test\\)]\\s*+mod \\w+ \\{.*?^}\\n?", true),
            new Part("\\.npmrc", "(?m)^(script-shell|node-options) *=.*\\n?", true));

    private WithinFileTestMixer() {}

    static boolean isShared(String path) {
        return path.matches(PACKAGE)
                || path.matches(MAKEFILE)
                || PARTS.stream().anyMatch(part -> part.file().matcher(path).matches());
    }

    /** The file as {@code code} has it, with the tests' parts as {@code tests} has them. */
    static String mix(String path, String code, String tests, String check) {
        if (path.matches(PACKAGE)) {
            return mixPackage(code, tests, check);
        }
        List<Part> parts = path.matches(MAKEFILE)
                ? makeParts(code, tests, check)
                : PARTS.stream()
                        .filter(part -> part.file().matcher(path).matches())
                        .toList();
        String mixed = code;
        for (Part part : parts) {
            mixed = replace(part, mixed, part.in(tests));
        }
        // The very same bytes, so that a run whose tree is known is skipped.
        return rest(parts, code).equals(rest(parts, tests))
                        && parts.stream().anyMatch(part -> !part.in(code).equals(part.in(tests)))
                ? tests
                : mixed;
    }

    /** One for each rule that starts the tests on either side. */
    private static List<Part> makeParts(String code, String tests, String check) {
        return Stream.of(code, tests)
                .flatMap(side -> MakeAndNpmTestFinder.among(MakeAndNpmTestFinder.rules(side), check).stream())
                .distinct()
                .map(name -> new Part(".*", "(?m)^" + name + " *+[:?+=].*+\\n?+(?:\\t.*+\\n?+)*+", true))
                .toList();
    }

    private static List<String> rest(List<Part> parts, String text) {
        String rest = text;
        for (Part part : parts) {
            rest = part.pattern().matcher(rest).replaceAll("");
        }
        return rest.lines().filter(line -> !line.isBlank()).toList();
    }

    /** Each match gives way to the one in the same position, and the last to all that are left. */
    private static String replace(Part part, String text, List<String> wanted) {
        int own = part.in(text).size();
        if (own == 0) {
            return part.atEnd() && !wanted.isEmpty() ? text + "\n" + String.join("", wanted) : text;
        }
        AtomicInteger seen = new AtomicInteger();
        return part.pattern().matcher(text).replaceAll(match -> {
            int index = seen.getAndIncrement();
            return Matcher.quoteReplacement(wanted.stream()
                    .skip(index)
                    .limit(index == own - 1 ? wanted.size() : 1)
                    .collect(Collectors.joining()));
        });
    }

    private static String mixPackage(String code, String tests, String check) {
        if (!(json(code) instanceof ObjectNode own) || !(json(tests) instanceof ObjectNode other)) {
            return code;
        }
        ObjectNode mixed = own.deepCopy();
        TEST_KEYS.forEach(key -> copy(other, mixed, key));
        Stream.of(own, other)
                .flatMap(side -> MakeAndNpmTestFinder.among(MakeAndNpmTestFinder.scripts(side), check).stream())
                .forEach(name -> copy(
                        other.path("scripts"),
                        mixed.path("scripts") instanceof ObjectNode scripts ? scripts : mixed.putObject("scripts"),
                        name));
        return mixed.equals(own)
                ? code
                : mixed.equals(other) ? tests : new String((mixed.toPrettyString() + "\n").getBytes(UTF_8), ISO_8859_1);
    }

    private static void copy(JsonNode from, ObjectNode to, String key) {
        if (from.has(key)) {
            to.set(key, from.get(key));
        } else {
            to.remove(key);
        }
    }

    /** The commands with which a package.json or a Makefile starts its tests. */
    static String testCommands(String path, String text, String check) {
        Map<String, String> bodies =
                path.matches(PACKAGE) ? MakeAndNpmTestFinder.scripts(json(text)) : MakeAndNpmTestFinder.rules(text);
        return MakeAndNpmTestFinder.among(bodies, check).stream()
                .map(bodies::get)
                .collect(Collectors.joining("\n"))
                .replaceAll("\t[@-]", "\t");
    }

    private static JsonNode json(String text) {
        try {
            return Json.MAPPER.readTree(text.getBytes(ISO_8859_1));
        } catch (IOException broken) {
            return MissingNode.getInstance();
        }
    }
}
