package dev.coppice.worker.mounts;

import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.spec.HomeSpec;
import dev.coppice.worker.spec.SandboxSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The paths that a command missed, as a profile would list them.
 *
 * @param risky mounts that may hold credentials
 * @param untracked files of the checkout, to include
 */
public record MountSuggestions(List<String> safe, List<String> risky, List<String> untracked) {
    private static final Pattern NEVER_OFFERED = Pattern.compile("/(proc|sys|dev|workspace|git|run/coppice)(/.*)?");
    private static final Pattern SENSITIVE = Pattern.compile(
            ".*/(\\.(ssh|gnupg|aws|azure|kube|docker|password-store|mozilla|pki|git|gitconfig|\\w*_history|\\w*rc|\\w*profile)"
                    + "|\\.claude[^/]*|\\.codex|\\.gemini|\\.m2/settings[^/]*|gradle\\.properties|\\.yarnrc\\.yml"
                    + "|\\.config/(gh|git|gcloud|op|sops|rclone|chromium|google-chrome)|keyrings"
                    + "|[^/]*(secret|credential|password|token)[^/]*)(/.*)?"
                    + "|/etc/(g?shadow-?|sudoers.*|ssh(/.*)?|ssl/private(/.*)?)",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern BROAD = Pattern.compile(
            "~/(\\.(config|cache|local|local/share|local/state|m2|gradle|cargo)|Desktop|Documents|Downloads)");

    private static final Pattern MADE_BY_TOOLS = Pattern.compile(
            "(?s)(.*/)?(\\.git|node_modules|\\.?venv|__pycache__|target|build|dist|\\.[^/]*cache)(/.*)?");

    public static MountSuggestions of(Set<Path> missed, SandboxSpec sandbox) {
        HomeSpec home = sandbox.home();
        Path checkout = sandbox.checkout();
        ReadableHostPaths rules = new ReadableHostPaths(home.path(), home.hidden());
        Set<String> safe = new LinkedHashSet<>();
        Set<String> risky = new LinkedHashSet<>();
        List<String> untracked = new ArrayList<>();
        for (Path asked : missed) {
            Path path = projectBeside(checkout, asked).orElse(asked);
            Optional<Path> real = OptionalHostFiles.realPath(path).filter(rules::mayShow);
            if (real.isEmpty() || NEVER_OFFERED.matcher(path.toString()).matches() || checkout.startsWith(path)) {
                continue;
            }
            String name = path.startsWith(home.path()) ? "~/" + home.path().relativize(path) : path.toString();
            if (path.startsWith(checkout) && !home.path().startsWith(checkout)) {
                Stream.of("/" + checkout.relativize(path))
                        .filter(MADE_BY_TOOLS.asMatchPredicate().negate())
                        .forEach(untracked::add);
            } else {
                // Credential files at the top of a listed project stay hidden.
                (BROAD.matcher(name).matches()
                                        || isSensitive(asked)
                                        || (path.equals(asked) && holdsCredentials(real.get()))
                                ? risky
                                : safe)
                        .add(name);
            }
        }
        return new MountSuggestions(List.copyOf(safe), List.copyOf(risky), untracked);
    }

    /** A project beside the checkout is wanted whole. */
    private static Optional<Path> projectBeside(Path checkout, Path path) {
        Path parent = checkout.resolveSibling("");
        return Optional.of(path)
                .filter(below -> below.startsWith(parent)
                        && below.getNameCount() > parent.getNameCount() + 1
                        && !below.startsWith(checkout))
                .map(below -> parent.resolve(below.getName(parent.getNameCount())))
                .filter(folder -> Stream.of(".git", "package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml")
                        .anyMatch(mark -> Files.exists(folder.resolve(mark))));
    }

    public boolean isEmpty() {
        return safe.isEmpty() && risky.isEmpty() && untracked.isEmpty();
    }

    /** With the dangerous ones commented out. */
    public List<String> asProfile() {
        List<String> lines = new ArrayList<>();
        if (!safe.isEmpty() || !risky.isEmpty()) {
            lines.add(safe.isEmpty() ? "# mounts:" : "mounts:");
        }
        safe.forEach(name -> lines.add("  - " + quoted(name)));
        if (!risky.isEmpty()) {
            lines.add("  # Warning: these may hold credentials or open a way out, and an agent could use them.");
        }
        risky.forEach(name -> lines.add("  # - " + quoted(name)));
        if (!untracked.isEmpty()) {
            lines.add("include:");
        }
        untracked.forEach(name -> lines.add("  - " + quoted(name)));
        return lines;
    }

    /** For YAML. */
    public static String quoted(String name) {
        return "'" + name.replace("'", "''") + "'";
    }

    private static boolean isSensitive(Path path) {
        return SENSITIVE.matcher(path.toString()).matches()
                || CredentialFiles.isNamedLikeOne(path.getFileName().toString());
    }

    /** A socket counts too: a read-only mount does not stop a connection. */
    private static boolean holdsCredentials(Path real) {
        return isSensitive(real)
                || (Files.isDirectory(real) ? !CredentialFiles.below(real).isEmpty() : !Files.isRegularFile(real));
    }
}
