package dev.coppice.orchestrator.agents;

import dev.coppice.orchestrator.text.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in the references that the CLIs allow in their settings: {@code $NAME}, <code>${NAME:-default}</code>, <code>{env:NAME}</code> and <code>{file:PATH}</code>. */
record VariableExpander(AgentStartupSettings settings, AgentSettingsFile file) {
    static final Pattern FILE = Pattern.compile("\\{file:([^}]+)}");
    private static final Pattern VARIABLE =
            Pattern.compile("\\$\\{(\\w+)(?::-([^}]*))?}|\\$([A-Za-z_]\\w*)|\\{env:(\\w+)}");
    private static final Pattern PLUGIN_ROOT = Pattern.compile("\\$\\{?((CLAUDE_)?PLUGIN_ROOT|extensionPath)\\b}?");

    /** These have their own values inside. */
    private static final Pattern OWN_INSIDE = Pattern.compile("HOME|PATH|PWD|USER|SHELL|TMPDIR|\\w+_PROJECT_DIR");

    private static String name(MatchResult reference) {
        return reference.group(reference.group(1) != null ? 1 : reference.group(3) != null ? 3 : 4);
    }

    static List<String> names(String text) {
        return VARIABLE.matcher(text)
                .results()
                .map(VariableExpander::name)
                .filter(name -> !OWN_INSIDE.matcher(name).matches())
                .toList();
    }

    /** The variables in the text that hold a secret, or would if they were set. */
    List<String> secrets(String text) {
        return names(text).stream()
                .filter(name -> settings.variable(name)
                        .map(value -> SecretClassifier.looksSecret(name, value))
                        .orElseGet(() -> SecretClassifier.isSecretName(name)))
                .toList();
    }

    /** With secrets too, for use outside the sandbox. Empty if a variable is unset. */
    Optional<String> filled(String text) {
        boolean complete = VARIABLE.matcher(text)
                .results()
                .allMatch(found -> found.group(2) != null
                        || found.group(3) != null
                        || settings.variable(name(found)).isPresent());
        return complete
                ? Optional.of(FILE.matcher(fill(text, name -> true))
                        .replaceAll(found -> Matcher.quoteReplacement(
                                TextFiles.readOrEmpty(pathOf(found.group(1))).strip())))
                : Optional.empty();
    }

    /** With the harmless variables, whose values the sandbox would not know. */
    String harmless(String text) {
        List<String> secrets = secrets(text);
        return fill(
                text,
                name -> !secrets.contains(name) && !OWN_INSIDE.matcher(name).matches());
    }

    /** As far as is needed to find the files that it names. */
    String located(String text) {
        return harmless(
                file.pluginRoot() == null
                        ? text
                        : PLUGIN_ROOT
                                .matcher(text)
                                .replaceAll(Matcher.quoteReplacement(
                                        file.pluginRoot().toString()))
                                .replace("${/}", "/"));
    }

    private String fill(String text, Predicate<String> wanted) {
        return VARIABLE.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        wanted.test(name(found))
                                ? settings.variable(name(found))
                                        .or(() -> Optional.ofNullable(found.group(2)))
                                        .orElse(found.group())
                                : found.group()));
    }

    /** For a setting whose value is a path or a {@code file:} URL. */
    Path namedFile(String value) {
        return pathOf(harmless(value).replaceFirst("^file://", ""));
    }

    /** A relative path starts beside the settings file. */
    Path pathOf(String path) {
        return settings.resolve(path.replace("\0", ""), file.path().resolveSibling(""));
    }
}
