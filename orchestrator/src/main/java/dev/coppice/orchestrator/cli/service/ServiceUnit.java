package dev.coppice.orchestrator.cli.service;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.worker.filesystem.BundledFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The systemd user unit for this installation and this user. */
public record ServiceUnit(CoppiceFolders folders, Map<String, String> environment) {
    public static final String NAME = "coppice.service";

    // Never a key: the unit is a plain file.
    private static final List<String> KEPT_VARIABLES =
            List.of("PATH", "JAVA_HOME", "COPPICE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "TZ");
    private static final Pattern PLACEHOLDER = Pattern.compile("@(ENVIRONMENT|LAUNCHER)@");
    private static final Pattern CONTROL = Pattern.compile("\\p{Cntrl}");

    public Path file() {
        String named = environment.getOrDefault("XDG_CONFIG_HOME", "");
        Path config = named.startsWith("/") ? Path.of(named) : folders.home().resolve(".config");
        return config.resolve("systemd/user").resolve(NAME);
    }

    public boolean isInstalled() {
        return Files.exists(file());
    }

    public String text() {
        Map<String, String> variables = new TreeMap<>(environment);
        variables.keySet().retainAll(KEPT_VARIABLES);
        String lines = variables.entrySet().stream()
                .map(variable -> "Environment=" + quoted(variable.getKey() + "=" + variable.getValue()))
                .collect(Collectors.joining("\n"));
        // Only a command line expands variables.
        return filled(lines, "/bin/sh " + quoted(launcher()).replace("$", "$$"));
    }

    /** The unit that a package ships, which knows neither the user nor where it was unpacked. */
    public static String packaged() {
        return filled("Environment=PATH=%h/.local/bin:/usr/local/bin:/usr/bin:/bin", "/usr/bin/env coppice");
    }

    private static String filled(String environment, String launcher) {
        return PLACEHOLDER
                .matcher(BundledFiles.text(ServiceUnit.class, NAME))
                .replaceAll(
                        found -> Matcher.quoteReplacement(found.group(1).equals("LAUNCHER") ? launcher : environment));
    }

    /** A checkout names its own launcher, since its builds come and go. */
    private String launcher() {
        Path jar = Path.of(System.getProperty("java.class.path")).toAbsolutePath();
        return environment.getOrDefault(
                "COPPICE_LAUNCHER",
                requireNonNull(jar.getParent()).resolveSibling("bin/coppice").toString());
    }

    private static String quoted(String word) {
        String escaped = word.replace("\\", "\\\\").replace("\"", "\\\"").replace("%", "%%");
        return '"'
                + CONTROL.matcher(escaped)
                        .replaceAll(found ->
                                "\\\\x%02x".formatted((int) found.group().charAt(0)))
                + '"';
    }
}
