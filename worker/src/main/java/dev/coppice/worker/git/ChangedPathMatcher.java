package dev.coppice.worker.git;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds changed files by patterns, which match as in a .gitignore: a bare name at any depth, and a folder with all in it. */
public final class ChangedPathMatcher {
    private static final String EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
    private static final String EMPTY_SHA256_TREE = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321";

    private ChangedPathMatcher() {}

    /** With a null {@code from}, among all files of {@code to}, which is then a full commit id. */
    public static List<String> matching(HostGit git, @Nullable String from, String to, List<String> globs)
            throws IOException {
        return diff(
                git,
                "--name-only",
                from,
                to,
                globs.stream().map(ChangedPathMatcher::fromTop).toList());
    }

    /** The fields of {@code git diff-tree -z} in this {@code format}. Each of these globs starts at the top. */
    public static List<String> diff(HostGit git, String format, @Nullable String from, String to, List<String> globs)
            throws IOException {
        if (globs.isEmpty()) {
            return List.of();
        }
        String before = requireNonNullElse(from, to.length() == EMPTY_TREE.length() ? EMPTY_TREE : EMPTY_SHA256_TREE);
        List<String> arguments = new ArrayList<>(
                List.of("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", format, before, to, "--"));
        globs.forEach(glob -> arguments.addAll(List.of(":(top,glob)" + glob, ":(top,glob)" + glob + "/**")));
        return git.entries(arguments.toArray(String[]::new));
    }

    private static String fromTop(String glob) {
        String name = glob.replaceFirst("(?<=[^./])/+$", "");
        return name.contains("/") ? name.replaceFirst("^\\.?/", "") : "**/" + name;
    }
}
