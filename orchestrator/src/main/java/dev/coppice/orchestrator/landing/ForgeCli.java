package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.forge.client.Forge;
import dev.coppice.orchestrator.forge.client.PullRequestRemotes;
import dev.coppice.orchestrator.forge.client.RemoteGit;
import dev.coppice.orchestrator.forge.client.RemoteUrl;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Opens a pull request with {@code gh} or {@code glab}, where Coppice cannot reach the forge's API itself. Blocks. */
record ForgeCli(Path program, RemoteGit git, PullRequestRemotes remotes) {
    private static final Pattern LINK = Pattern.compile("https?://[\\w.:-]+/[\\w./~%-]*\\d");

    /** glab wraps its errors. */
    private static final Pattern EXISTS = Pattern.compile("already\\s+exists");

    /** {@code url} is null if the tool did not tell it. */
    record Opened(@Nullable String url, boolean existed) {}

    static ForgeCli find(RemoteGit git, PullRequestRemotes remotes) {
        RemoteUrl url = remotes.base().url();
        boolean gitlab = (url != null && url.site().getHost().contains("gitlab"))
                || (ProgramFinder.find("gh", git.path()).isEmpty()
                        && ProgramFinder.find("glab", git.path()).isPresent());
        String tool = gitlab ? "glab" : "gh";
        return new ForgeCli(
                ProgramFinder.find(tool, git.path())
                        .orElseThrow(
                                () -> Refusal.unavailable(
                                        "a pull request needs " + tool
                                                + ", which is not on your PATH; install it and log in, or list the repository under `forges`")),
                git,
                remotes);
    }

    Opened open(Forge.Proposal proposal) throws IOException {
        String tool = program.getFileName().toString();
        RemoteUrl fork = remotes.isFork() ? remotes.push().url() : null;
        String branch = proposal.branch();
        List<String> command = new ArrayList<>(List.of(program.toString()));
        if (tool.equals("glab")) {
            command.addAll(List.of("mr", "create", "--source-branch", branch, "--target-branch", proposal.target()));
            command.addAll(List.of("--title", proposal.title(), "--description", proposal.text(), "--yes"));
            command.addAll(fork == null ? List.of() : List.of("--head", fork.path()));
        } else {
            command.addAll(List.of("pr", "create", "--head", fork == null ? branch : fork.owner() + ":" + branch));
            command.addAll(
                    List.of("--base", proposal.target(), "--title", proposal.title(), "--body", proposal.text()));
        }
        if (proposal.draft()) {
            command.add("--draft");
        }
        HostCommand.Result<String> created = git.run(command);
        // After a reply, the push has updated the pull request that exists.
        boolean exists = EXISTS.matcher(created.errors()).find();
        if (!created.succeeded() && !exists) {
            throw Refusal.unavailable(branch + " is pushed, but " + tool + " opened no pull request ("
                    + RemoteGit.said(created) + "); mend that, then accept again");
        }
        Matcher link = LINK.matcher(exists ? created.errors() : created.output());
        return new Opened(link.find() ? link.group() : null, exists);
    }
}
