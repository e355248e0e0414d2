package dev.coppice.orchestrator.forge.client;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.task.TaskBase;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.UnpushedCommits;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Fetches and pushes from the host, with no hook and no prompt. It moves no ref but Coppice's own. Blocks. */
public final class RemoteGit {
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static final List<String> REPOSITORY_VARIABLES =
            List.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY");

    /** An older GitLab takes the OAuth token of glab under this name alone. Other forges ignore the name. */
    private static final String HELPER = "!f() { echo username=oauth2; echo \"password=$COPPICE_FORGE_TOKEN\"; }; f";

    private final Path repo;
    private final Map<String, String> environment;
    private final List<String> settings;

    /** With the user's own credentials. */
    public RemoteGit(Path repo, Map<String, String> userEnvironment) {
        this(repo, environment(userEnvironment), List.of());
    }

    private RemoteGit(Path repo, Map<String, String> environment, List<String> settings) {
        this.repo = repo;
        this.environment = environment;
        this.settings = settings;
    }

    /** Git asks a helper for each host apart, so a redirect does not get the token. The user's helpers would store it. */
    RemoteGit withToken(URI site, String token) {
        Map<String, String> more = new HashMap<>(environment);
        more.put("COPPICE_FORGE_TOKEN", token);
        String key = "credential." + site.getScheme() + "://" + site.getRawAuthority() + ".helper=";
        return new RemoteGit(repo, more, List.of("-c", key, "-c", key + HELPER));
    }

    static Map<String, String> environment(Map<String, String> user) {
        Map<String, String> environment = new HashMap<>(user);
        REPOSITORY_VARIABLES.forEach(environment::remove);
        environment.putAll(Map.of(
                "GIT_TERMINAL_PROMPT",
                "0",
                "GH_PROMPT_DISABLED",
                "1",
                "NO_PROMPT",
                "1",
                "NO_COLOR",
                "1",
                "LANGUAGE",
                "en"));
        environment.put("PATH", ProgramFinder.searchPath(environment));
        return environment;
    }

    public String path() {
        return environment.getOrDefault("PATH", "");
    }

    /** Returns the branch's commit, or nothing if the remote has no such branch. */
    public Optional<String> fetch(String remote, String branch) throws IOException {
        String ref = TaskBase.FETCHED + branch;
        String[] fetch = {
            "fetch",
            "-q",
            "--no-tags",
            "--no-prune",
            "--no-write-fetch-head",
            "--no-auto-gc",
            "--recurse-submodules=no",
            "--refmap=",
            "--",
            remote,
            "+refs/heads/" + branch + ":" + ref
        };
        HostCommand.Result<String> fetched = git(fetch);
        if (fetched.errors().contains("cannot lock ref")) {
            // A poll and a push can fetch the same branch at once.
            fetched = git(fetch);
        }
        if (fetched.errors().contains("couldn't find remote ref")) {
            return Optional.empty();
        }
        require(fetched, "fetch from " + remote, "fetch");
        return Optional.of(HostGit.in(repo, environment).run("rev-parse", "--verify", ref));
    }

    public String requireBranch(String remote, String branch) throws IOException {
        return fetch(remote, branch)
                .orElseThrow(() -> Refusal.badInput(
                        remote + " has no branch " + TerminalText.line(branch, 80) + "; push it first"));
    }

    /** Drops what {@link #fetch} kept. */
    public void forget(String branch) throws IOException {
        HostGit.in(repo, environment).ask("update-ref", "-d", TaskBase.FETCHED + branch);
    }

    /** Never forced. Only git's pre-push hook would upload large files, so that is done here. */
    public void push(String remote, String commit, String branch) throws IOException {
        if (new UnpushedCommits(HostGit.in(repo, environment), remote, commit).hasLargeFiles()) {
            require(git("lfs", "push", "--", remote, commit), "push to " + remote, "push");
        }
        require(
                git(
                        "push",
                        "-q",
                        "--no-follow-tags",
                        "--recurse-submodules=no",
                        "--",
                        remote,
                        commit + ":refs/heads/" + branch),
                "push to " + remote,
                "push");
    }

    private static void require(HostCommand.Result<String> result, String action, String command) {
        if (!result.succeeded()) {
            throw Refusal.unavailable("cannot " + action + " (" + said(result) + "); check that `git " + command
                    + "` works without a prompt");
        }
    }

    private HostCommand.Result<String> git(String... arguments) throws IOException {
        return run(Stream.of(List.of("git", "-c", "core.hooksPath=/dev/null"), settings, List.of(arguments))
                .flatMap(List::stream)
                .toList());
    }

    /** Runs a program in the repository. */
    public HostCommand.Result<String> run(List<String> command) throws IOException {
        return HostCommand.run(
                Stream.concat(Stream.of("sh", "-c", "cd \"$0\" && exec \"$@\"", repo.toString()), command.stream())
                        .toList(),
                environment,
                LIMIT);
    }

    public static String said(HostCommand.Result<String> result) {
        return TerminalText.line(result.errors().replaceAll("://[^/@\\s]*@", "://"), 300);
    }
}
