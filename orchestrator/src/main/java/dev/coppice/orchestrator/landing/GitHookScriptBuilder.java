package dev.coppice.orchestrator.landing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.config.value.ShellQuoting;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.GitConfig;
import dev.coppice.worker.git.SourceRepository;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The user's own hooks for a repository, as scripts that run them in a sandbox. They may call the result's code, so none runs here. */
record GitHookScriptBuilder(String folder, Map<String, byte[]> files) {
    private static final List<String> NAMES = List.of("commit-msg", "pre-commit", "pre-push");
    /** The exit code of the script when {@code commit-msg} refuses. */
    static final int MESSAGE_REFUSED = 65;

    private static final String USUAL_FOLDER = ".git/hooks";
    /** They travel in a command line. */
    private static final int MOST_BYTES = 60_000;

    static GitHookScriptBuilder read(SourceRepository source, Path root, GitConfig config, Path home)
            throws IOException {
        String named = config.value("core.hookspath").orElse("");
        boolean inCheckout = !named.isEmpty() && !named.matches("[/~].*|(.*/)?\\.\\.(/.*)?");
        Path folder = named.isEmpty()
                ? source.gitFolder().resolve("hooks")
                : named.startsWith("~/") ? home.resolve(named.substring(2)) : root.resolve(named);
        Map<String, byte[]> files = new TreeMap<>();
        for (Path file : FileTrees.children(folder)) {
            String name = String.valueOf(file.getFileName());
            // Hook managers keep their shared code beside the hooks.
            if (Files.isRegularFile(file)
                    && (NAMES.contains(name)
                            ? Files.isExecutable(file)
                            : (inCheckout || name.endsWith(".sh")) && Files.size(file) < MOST_BYTES / 10)) {
                files.put(name, content(file));
            }
        }
        // Husky's hooks only call the scripts in the folder above.
        for (String name : inCheckout && folder.endsWith("_") ? NAMES : List.<String>of()) {
            if (Files.isRegularFile(folder.resolveSibling(name))) {
                files.put("../" + name, content(folder.resolveSibling(name)));
            }
        }
        // Git LFS's hook only uploads, which the push does on the host.
        files.computeIfPresent(
                "pre-push",
                (name, content) -> new String(content, UTF_8)
                                .matches("(?s)#!.*\ncommand -v git-lfs[^\n]*\ngit lfs pre-push \"\\$@\"\\s*")
                        ? null
                        : content);
        return new GitHookScriptBuilder(inCheckout ? named : USUAL_FOLDER, files);
    }

    private static byte[] content(Path file) throws IOException {
        try (InputStream content = Files.newInputStream(file)) {
            return content.readNBytes(MOST_BYTES + 1);
        }
    }

    /** For the commits from {@code target} to the one that is checked out. */
    Optional<String> beforeCommits(String target) {
        return script("commit " + target, "commit-msg", "pre-commit");
    }

    Optional<String> beforePush(String remote, String branch) {
        return script("push " + ShellQuoting.of(remote) + " " + ShellQuoting.of(branch), "pre-push");
    }

    private Optional<String> script(String arguments, String... hooks) {
        if (Stream.of(hooks).noneMatch(files::containsKey)) {
            return Optional.empty();
        }
        if (files.values().stream().mapToInt(content -> content.length).sum() > MOST_BYTES) {
            throw Refusal.badInput(UserMessage.of(
                    "the repository's git hooks are too large to run in a sandbox; run them yourself, and accept ",
                    MessageTerms.WITHOUT_HOOKS));
        }
        StringBuilder script = new StringBuilder("hooks=" + ShellQuoting.of(folder) + "\n"
                + BundledFiles.text(GitHookScriptBuilder.class, "git-hooks.sh"));
        files.forEach((name, content) -> script.append("add_file ")
                .append(ShellQuoting.of(name))
                .append(" '")
                .append(Base64.getEncoder().encodeToString(content))
                .append("'\n"));
        return Optional.of(script.append("before_").append(arguments).toString());
    }
}
