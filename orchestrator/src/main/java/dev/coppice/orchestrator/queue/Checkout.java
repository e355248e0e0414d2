package dev.coppice.orchestrator.queue;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.config.Profile;
import dev.coppice.orchestrator.task.Source;
import dev.coppice.worker.mounts.CredentialFiles;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.workspace.HostGit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The user's repository, as a new task finds it. Only reads. */
final class Checkout {
    private static final int MOST_INCLUDED = 1000;
    private static final int MOST_NAMED = 5;

    private final Path root;
    private final boolean bare;
    private final HostGit git;
    private final Map<String, Source> sources = new HashMap<>();
    private final Map<Source, List<String>> warnings = new HashMap<>();

    private Checkout(Path root, boolean bare, HostGit git) {
        this.root = root;
        this.bare = bare;
        this.git = git;
    }

    static Checkout open(String path, Map<String, String> environment) throws IOException {
        if (!path.startsWith("/") || !Files.isDirectory(Path.of(Inputs.text(path, "the repository's path", 4096)))) {
            throw Refusal.badInput("there is no folder " + TerminalText.line(path, 200)
                    + "; give the full path of a git repository with --repo");
        }
        HostGit here = HostGit.in(Path.of(path), environment);
        boolean bare;
        try {
            bare = here.run("rev-parse", "--is-bare-repository").equals("true");
        } catch (IOException e) {
            throw Refusal.badInput(
                    String.valueOf(e.getMessage()).contains("dubious ownership")
                            ? path + " belongs to another user, so git does not trust it; run Coppice as that user"
                            : path + " is not a git repository; run this inside one, or name one with --repo");
        }
        Path root = Path.of(here.ask("rev-parse", bare ? "--absolute-git-dir" : "--show-toplevel")
                .orElseThrow(() -> Refusal.badInput(path + " is inside a .git folder; name the checkout with --repo")));
        return new Checkout(root, bare, HostGit.in(root, environment));
    }

    Path root() {
        return root;
    }

    Source source(@Nullable String revision) throws IOException {
        String name = Inputs.text(requireNonNullElse(revision, "HEAD"), "the base", 1000);
        if (!sources.containsKey(name)) {
            sources.put(name, resolve(name));
        }
        return sources.get(name);
    }

    private Source resolve(String name) throws IOException {
        String commit = git.ask("rev-parse", "-q", "--verify", "--end-of-options", name + "^{commit}")
                .filter(id -> id.matches("\\p{XDigit}+"))
                .orElseThrow(() -> Refusal.badInput(
                        name.equals("HEAD")
                                ? root + " has no commits yet; commit something first"
                                : "there is no commit '" + TerminalText.line(name, 80) + "' in " + root
                                        + "; give a branch, tag or commit as the base"));
        if (git.ask("rev-parse", "-q", "--verify", "refs/heads/coppice").isPresent()) {
            throw Refusal.badInput(
                    "a branch named 'coppice' keeps git from making coppice/* branches; rename it: git branch -m coppice coppice-old");
        }
        requireFilesOf(commit);
        String branch = git.ask("rev-parse", "-q", "--verify", "--symbolic-full-name", "--end-of-options", name)
                .filter(ref -> ref.startsWith("refs/heads/"))
                .map(ref -> ref.substring("refs/heads/".length()))
                .orElse(null);
        return new Source(root, commit, branch, null, true);
    }

    void requireRemote(Source source) throws IOException {
        if (source.branch() == null || git.run("remote").isEmpty()) {
            throw Refusal.badInput("--pr needs a branch to start from and a remote to push to; "
                    + (source.branch() == null ? "name a branch with --base" : "add one with `git remote add`"));
        }
    }

    /** A partial clone fetches files when they are needed, which a sandbox cannot. */
    private void requireFilesOf(String commit) throws IOException {
        if (git.ask("config", "--get-regexp", "^(remote\\..*\\.promisor|extensions\\.partialclone)$")
                        .isPresent()
                && git.run("rev-list", "--objects", "--no-walk", "--missing=print", commit)
                        .lines()
                        .anyMatch(line -> line.startsWith("?"))) {
            throw Refusal.badInput(
                    "this partial clone lacks files of the base; fetch them with: git diff --shortstat $(git hash-object -t tree /dev/null) "
                            + commit);
        }
    }

    /** The ignored files that the profile lists. A link is left out: the repository could aim it at any file. */
    List<String> included(Profile profile) throws IOException {
        List<String> patterns = new ArrayList<>(profile.include().stream()
                .map(pattern -> "--exclude=" + pattern)
                .toList());
        if (Boolean.TRUE.equals(profile.worktreeInclude()) && Files.isRegularFile(root.resolve(".worktreeinclude"))) {
            patterns.add("--exclude-from=.worktreeinclude");
        }
        if (bare || patterns.isEmpty()) {
            return List.of();
        }
        patterns.addAll(0, List.of("ls-files", "-z", "--others", "--ignored"));
        List<String> files = git.entries(patterns.toArray(String[]::new)).stream()
                .filter(path -> Files.isRegularFile(root.resolve(path), NOFOLLOW_LINKS) && !path.contains("\n"))
                .toList();
        if (files.size() > MOST_INCLUDED) {
            throw Refusal.badInput("the include list matches " + files.size() + " files, and at most " + MOST_INCLUDED
                    + " are copied; narrow it, or make them with --setup");
        }
        return files;
    }

    List<String> warnings(Source source) throws IOException {
        if (!warnings.containsKey(source)) {
            warnings.put(source, look(source));
        }
        return warnings.get(source);
    }

    private List<String> look(Source source) throws IOException {
        List<String> warnings = new ArrayList<>();
        if (!bare
                && git.ask("status", "--porcelain", "--ignore-submodules=dirty")
                        .filter(changes -> !changes.isEmpty())
                        .isPresent()) {
            warnings.add(
                    "your uncommitted changes are not in the base, so the agent will not see them; commit them first if it should");
        }
        List<String> secretLike = git.entries("ls-tree", "-r", "-z", "--name-only", source.base()).stream()
                .filter(path -> CredentialFiles.isNamedLikeOne(path.substring(path.lastIndexOf('/') + 1)))
                .toList();
        if (!secretLike.isEmpty()) {
            String names = secretLike.stream()
                    .limit(MOST_NAMED)
                    .map(path -> TerminalText.line(path, 100))
                    .collect(Collectors.joining(", "));
            warnings.add("tracked files look like secrets, and the agent can read them and all of git's history: "
                    + names
                    + (secretLike.size() > MOST_NAMED ? " and " + (secretLike.size() - MOST_NAMED) + " more" : ""));
        }
        return warnings;
    }
}
