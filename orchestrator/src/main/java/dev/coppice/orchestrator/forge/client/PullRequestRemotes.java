package dev.coppice.orchestrator.forge.client;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The remotes of a pull request, which differ for a fork.
 *
 * @param base has the issues and the target
 * @param push takes the result's branch
 */
public record PullRequestRemotes(Remote base, Remote push) {
    /** {@code url} is null for one that names no host. */
    public record Remote(String name, @Nullable RemoteUrl url) {}

    /** {@code named} is the base that the user has chosen, if any. Blocks. */
    public static PullRequestRemotes of(HostGit git, @Nullable String target, @Nullable String named)
            throws IOException {
        List<String> all = git.run("remote").lines().toList();
        if (named != null && !all.contains(named)) {
            throw Refusal.badInput("the repository has no remote '" + TerminalText.line(named, 80)
                    + "'; correct `remote` under `forges`");
        }
        Optional<String> tracked = git.ask("config", "branch." + target + ".remote");
        String push = first(
                all,
                Stream.of(
                        git.ask("config", "branch." + target + ".pushRemote"),
                        git.ask("config", "remote.pushDefault"),
                        tracked,
                        Optional.of("origin"),
                        all.stream().findFirst()));
        // What `gh repo set-default` and glab note, and then the name that both prefer.
        Optional<String> chosen = git.ask("config", "--get-regexp", "^remote\\..*\\.(gh|glab)-resolved$", "^base$")
                .map(line -> line.replaceFirst("(?s)^remote\\.(\\S*)\\.\\w+-resolved .*", "$1"));
        Remote pushed = remote(git, push, true);
        if (named != null) {
            return new PullRequestRemotes(remote(git, named, false), pushed);
        }
        Remote base = remote(
                git,
                first(
                        all,
                        Stream.of(chosen, Optional.of("upstream"), tracked, Optional.of("origin"), Optional.of(push))),
                false);
        // A fork is on the same forge as its upstream, and a mirror is not.
        return new PullRequestRemotes(
                Objects.equals(host(base), host(pushed)) ? base : remote(git, push, false), pushed);
    }

    private static @Nullable String host(Remote remote) {
        return remote.url() == null ? null : remote.url().site().getHost();
    }

    private static String first(List<String> all, Stream<Optional<String>> candidates) {
        return candidates
                .flatMap(Optional::stream)
                .filter(all::contains)
                .findFirst()
                .orElseThrow(() ->
                        Refusal.badInput("the repository has no remote to push to; add one with `git remote add`"));
    }

    /** Where {@code insteadOf} leads to a local mirror, the URL as it is written names the forge. */
    private static Remote remote(HostGit git, String name, boolean push) throws IOException {
        return new Remote(
                name,
                Stream.of(
                                push ? git.ask("remote", "get-url", "--push", "--", name) : Optional.<String>empty(),
                                git.ask("remote", "get-url", "--", name),
                                git.ask("config", "remote." + name + ".url"))
                        .flatMap(url -> url.flatMap(RemoteUrl::parse).stream())
                        .findFirst()
                        .orElse(null));
    }

    public boolean isFork() {
        return base.url() != null
                && push.url() != null
                && !base.url().path().equalsIgnoreCase(push.url().path());
    }
}
