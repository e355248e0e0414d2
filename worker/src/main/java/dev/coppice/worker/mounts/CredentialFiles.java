package dev.coppice.worker.mounts;

import dev.coppice.worker.files.Trees;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Knows credential files by their names. */
public final class CredentialFiles {
    private static final Pattern NAME = Pattern.compile(
            String.join(
                    "|",
                    "\\.env(\\.(?!example$|sample$|template$|dist$).+)?|\\.envrc",
                    "\\.?(npmrc|netrc|pypirc|pgpass|git-credentials)|pip\\.conf",
                    "\\.?(credentials?|secrets?|tokens?|auth|oauth_creds)(\\.(json|toml|ya?ml|txt|ini|env))?",
                    "id_(rsa|dsa|ecdsa|ed25519)|.+\\.(key|p12|pfx|keystore)|.*(private|key).*\\.pem"),
            Pattern.CASE_INSENSITIVE);
    // These hold a toolchain's own code, by the ten thousand files.
    private static final Set<String> CODE_FOLDERS = Set.of(
            "lib",
            "lib64",
            "libexec",
            "include",
            "share",
            "src",
            "pkg",
            "node_modules",
            "Cellar",
            "Homebrew",
            "plugins",
            "jmods");
    private static final int DEEPEST = 4;

    private CredentialFiles() {}

    public static boolean isNamedLikeOne(String fileName) {
        return NAME.matcher(fileName).matches();
    }

    /** The credential files, git folders and sockets near the top of a toolchain's folder. */
    static List<Path> below(Path folder) {
        List<Path> found = new ArrayList<>();
        collect(folder, CODE_FOLDERS.contains(folder.getFileName().toString()) ? 1 : DEEPEST, found);
        return found;
    }

    private static void collect(Path folder, int depth, List<Path> found) {
        for (Path entry : Trees.children(folder)) {
            String name = entry.getFileName().toString();
            if (Files.isSymbolicLink(entry)) {
                continue;
            }
            if (name.equals(".git") || name.equals(".ssh")) {
                found.add(entry);
            } else if (Files.isDirectory(entry)) {
                if (depth > 1 && !CODE_FOLDERS.contains(name)) {
                    collect(entry, depth - 1, found);
                }
            } else if (!Files.isRegularFile(entry) || (isNamedLikeOne(name) && !Files.isExecutable(entry))) {
                found.add(entry);
            }
        }
    }
}
