package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.files.Programs;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Work;
import dev.coppice.worker.workspace.HostGit;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Pushes a result from the host, with the user's own credentials, and opens a pull request with gh or glab. Blocks. */
record PullRequest(Landings.Parts parts, Task task, Attempt attempt, Work work, String target) {
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static final Pattern LINK = Pattern.compile("https?://[\\w.:-]+/[\\w./~%-]*\\d");
    private static final List<String> REPOSITORY_VARIABLES =
            List.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY");

    ReviewJson open() throws IOException {
        requireNoSecrets();
        Map<String, String> environment = environment();
        UserRepository repository = new UserRepository(task.source().repo(), environment);
        String remote = remote(repository.git());
        String path = environment.getOrDefault("PATH", "");
        boolean gitlab =
                repository.git().run("remote", "get-url", "--", remote).matches("(\\w+://)?([^@/]*@)?[^/:]*gitlab.*")
                        || (Programs.find("gh", path).isEmpty()
                                && Programs.find("glab", path).isPresent());
        String tool = gitlab ? "glab" : "gh";
        Path program = Programs.find(tool, path)
                .orElseThrow(() -> Refusal.unavailable(
                        "a pull request needs " + tool + ", which is not on your PATH; install it and log in"));

        String refspec = repository.requireTip(work) + ":refs/heads/" + work.branch();
        HostCommand.Result<String> pushed = run(
                environment,
                List.of(
                        "git",
                        "-c",
                        "core.hooksPath=/dev/null",
                        "push",
                        "-q",
                        "--no-follow-tags",
                        "--recurse-submodules=no",
                        "--",
                        remote,
                        refspec));
        if (!pushed.succeeded()) {
            throw Refusal.unavailable("cannot push to " + remote + " (" + said(pushed)
                    + "); check that `git push` works without a prompt");
        }
        return create(environment, program, gitlab);
    }

    private Map<String, String> environment() {
        Map<String, String> environment = new HashMap<>(parts.keyring().environmentWithoutKeys());
        REPOSITORY_VARIABLES.forEach(environment::remove);
        environment.putAll(
                Map.of("GIT_TERMINAL_PROMPT", "0", "GH_PROMPT_DISABLED", "1", "NO_PROMPT", "1", "NO_COLOR", "1"));
        environment.put("PATH", Programs.searchPath(environment));
        return environment;
    }

    private ReviewJson create(Map<String, String> environment, Path program, boolean gitlab) throws IOException {
        String tool = program.getFileName().toString();
        HostCommand.Result<String> created = run(
                environment,
                gitlab
                        ? List.of(
                                program.toString(),
                                "mr",
                                "create",
                                "--source-branch",
                                work.branch(),
                                "--target-branch",
                                target,
                                "--title",
                                task.title(),
                                "--description",
                                body(),
                                "--yes")
                        : List.of(
                                program.toString(),
                                "pr",
                                "create",
                                "--head",
                                work.branch(),
                                "--base",
                                target,
                                "--title",
                                task.title(),
                                "--body",
                                body()));
        // After a reply, the push has updated the pull request that exists.
        boolean exists = created.errors().contains("already exists");
        Matcher link = LINK.matcher(exists ? created.errors() : created.output());
        String url = (created.succeeded() || exists) && link.find() ? link.group() : null;
        if (!created.succeeded() && !exists) {
            throw Refusal.unavailable(work.branch() + " is pushed, but " + tool + " opened no pull request ("
                    + said(created) + "); check `" + tool + " auth status`");
        }
        String message = (exists ? "updated the" : "opened a") + " pull request for " + attempt.id()
                + (url == null ? "" : ": " + url);
        return new ReviewJson(ReviewJson.PULL_REQUEST, message, target, null, List.of(), null, url);
    }

    /** A task that started from another's result has that one's commits too. */
    private void requireNoSecrets() {
        Set<String> leaked = new TreeSet<>(work.leakedSecrets());
        for (Task later = task; later.source().after() != null; ) {
            later = parts.tasks().task(later.source().after().toString());
            later.attempts().stream()
                    .flatMap(earlier -> Stream.ofNullable(earlier.findings().work()))
                    .forEach(earlier -> leaked.addAll(earlier.leakedSecrets()));
        }
        if (!leaked.isEmpty()) {
            throw Refusal.badInput(attempt.id() + " is not pushed, as its commits hold the secret "
                    + String.join(", ", leaked) + "; take it out of the history yourself, or retry");
        }
    }

    private String remote(HostGit git) throws IOException {
        List<String> remotes = git.run("remote").lines().toList();
        return Stream.of(
                        git.ask("config", "branch." + target + ".pushRemote"),
                        git.ask("config", "remote.pushDefault"),
                        git.ask("config", "branch." + target + ".remote"),
                        Optional.of("origin"),
                        remotes.stream().findFirst())
                .flatMap(Optional::stream)
                .filter(remotes::contains)
                .findFirst()
                .orElseThrow(() ->
                        Refusal.badInput("the repository has no remote to push to; add one with `git remote add`"));
    }

    /** Indented as code, so that no mention, link or quick action in the prompt or the agent's words takes effect. */
    private String body() {
        CheckResult check = attempt.findings().check();
        String message = attempt.findings().finalMessage();
        return "Made by " + attempt.contender().agent() + " in Coppice, as attempt " + attempt.id() + ". "
                + (check == null ? "No check was run." : check.passed() ? "Its check passed." : "Its check failed.")
                + "\n\nThe task:\n\n" + quoted(task.prompt())
                + (message == null ? "" : "\nThe agent's last message:\n\n" + quoted(message));
    }

    private static String quoted(String text) {
        return TerminalText.shorten(TerminalText.plain(text), 10_000).indent(4);
    }

    private HostCommand.Result<String> run(Map<String, String> environment, List<String> command) throws IOException {
        return HostCommand.run(
                Stream.concat(
                                Stream.of(
                                        "sh",
                                        "-c",
                                        "cd \"$0\" && exec \"$@\"",
                                        task.source().repo().toString()),
                                command.stream())
                        .toList(),
                environment,
                LIMIT);
    }

    private static String said(HostCommand.Result<String> result) {
        return TerminalText.line(result.errors().replaceAll("://[^/@\\s]*@", "://"), 300);
    }
}
