package dev.coppice.orchestrator.landing;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.change.Change;
import dev.coppice.orchestrator.change.ChangeFinder;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.forge.client.ConnectedForgeProject;
import dev.coppice.orchestrator.forge.client.Forge;
import dev.coppice.orchestrator.forge.client.ForgeConnector;
import dev.coppice.orchestrator.forge.client.ForgeFailure;
import dev.coppice.orchestrator.forge.client.PostSanitizer;
import dev.coppice.orchestrator.forge.client.PullRequestRemotes;
import dev.coppice.orchestrator.forge.client.RemoteGit;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.IssueReference;
import dev.coppice.orchestrator.task.PushedBranch;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.ScratchMerger;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pushes a result from the host, and opens its pull request unless it has one. Blocks. */
final class PullRequestOpener {
    private final TaskRepositoryOpener repositories;
    private final ForgeConnector forges;
    private final PushedBranchRecords branches;
    private final PushedCommitMerger pushedCommits;
    private final MergeCheckRunner mergeCheck;
    private final ResultToLand request;
    private final LandingCancellation cancellation;
    private final Task task;
    private final Attempt attempt;
    private final String target;

    /** Where it goes. Without a forge whose API answers, that forge's own tool opens the pull request. */
    private record Destination(
            PullRequestRemotes remotes,
            RemoteGit git,
            @Nullable ConnectedForgeProject forge) {}

    /** {@code remark} tells the user what else the push brings. */
    private record Outgoing(String commit, boolean squashed, String remark) {}

    PullRequestOpener(
            ForgeConnector forges,
            PushedBranchRecords branches,
            PushedCommitMerger pushedCommits,
            MergeCheckRunner check,
            ResultToLand request,
            LandingCancellation cancellation) {
        this.forges = forges;
        this.branches = branches;
        this.pushedCommits = pushedCommits;
        this.repositories = pushedCommits.repositories();
        this.mergeCheck = check;
        this.request = request;
        this.cancellation = cancellation;
        task = request.task();
        attempt = request.attempt();
        target = request.target();
    }

    ReviewJson open() throws IOException, InterruptedException {
        requireNoSecrets();
        RepositoryWriter repository = repositories.writer(task);
        Destination to = cancellation.during(() -> destination(repository));
        ForgeCli tool = to.forge() == null ? ForgeCli.find(to.git(), to.remotes()) : null;
        PushedBranch earlier = branches.of(attempt.id()).orElse(null);
        requireOpen(to, earlier);
        request.requireLandable(repository);
        String branch = earlier == null ? request.work().branch() : earlier.name();
        String remote = to.remotes().push().name();
        Outgoing outgoing;
        try (ScratchMerger merger = repositories.merger(task)) {
            outgoing = outgoing(repository, merger, to, earlier);
            Optional<ReviewJson> refused = mergeCheck.hooks(
                    request, outgoing.commit(), repositories.hooks(task).beforePush(remote, branch), cancellation);
            if (refused.isPresent()) {
                return refused.get();
            }
            cancellation.during(() -> {
                to.git().push(remote, outgoing.commit(), branch);
                return true;
            });
        }
        PushedBranch pushed = new PushedBranch(
                attempt.id(),
                branch,
                target,
                outgoing.commit(),
                outgoing.squashed() ? request.tip() : null,
                earlier == null ? null : earlier.followed());
        branches.save(pushed);
        ForgeCli.Opened opened = cancellation.during(
                () -> tool == null ? propose(requireNonNull(to.forge()), pushed) : tool.open(proposal(null, branch)));
        String message = (opened.existed() ? "updated the" : request.needsReading() ? "opened a draft" : "opened a")
                + " pull request for " + attempt.id() + outgoing.remark()
                + (opened.url() == null ? "" : ": " + opened.url());
        return new ReviewJson(ReviewState.PULL_REQUEST, message, null, target, null, List.of(), null, opened.url());
    }

    private Destination destination(RepositoryWriter repository) throws IOException {
        Path repo = task.source().repo();
        ConnectedForgeProject forge = forges.find(repo, target).orElse(null);
        return forge == null
                ? new Destination(PullRequestRemotes.of(repository.git(), target, null), forges.git(repo), null)
                : new Destination(forge.remotes(), forge.git(), forge);
    }

    /** A turn may end just after the merge, before a poll has seen that. */
    private void requireOpen(Destination to, @Nullable PushedBranch earlier) throws IOException {
        PushedBranch.Followed followed = earlier == null ? null : earlier.followed();
        ConnectedForgeProject forge = to.forge();
        if (followed != null
                && forge != null
                && forge.configured()
                && cancellation
                                .during(() -> forge.forge().pullRequest(followed.number()))
                                .state()
                        != Forge.PullRequest.State.OPEN) {
            throw Refusal.badInput(
                    attempt.id() + " is not pushed, as its pull request is merged or closed: " + followed.url());
        }
    }

    private Outgoing outgoing(
            RepositoryWriter repository, ScratchMerger merger, Destination to, @Nullable PushedBranch earlier)
            throws IOException {
        String base = to.remotes().base().name();
        Optional<String> remoteTarget = to.forge() == null
                ? repository.git().ask("show-ref", "--verify", "--hash", "refs/remotes/" + base + "/" + target)
                : Optional.of(cancellation.during(() -> to.git().requireBranch(base, target)));
        Optional<String> theirs = earlier == null
                ? Optional.empty()
                : cancellation.during(() -> to.git().fetch(to.remotes().push().name(), earlier.name()));
        String shownOn = repository
                .tip(target)
                .or(() -> remoteTarget)
                .orElseThrow(() -> Refusal.badInput(
                        UserMessage.of("the branch " + target + " is gone; name another with ", MessageTerms.INTO)));
        ChangeFinder finder = new ChangeFinder(merger, request.lineage(), request.tip());
        Change change = finder.to(shownOn);
        request.requireStart(change, request.options().from());
        GitFilterBypassGuard guard = new GitFilterBypassGuard(repositories, request, change);
        guard.refuseClearText(request.tip(), shownOn);
        String includes = change.includes().isEmpty() ? "" : ", with " + TerminalText.firstFew(change.includes());
        String squashOf = earlier == null || theirs.isEmpty() ? null : earlier.squashOf();
        if (squashOf != null
                || MergeStrategy.parse(request.options().strategy()) == MergeStrategy.SQUASH
                || request.options().message() != null) {
            if (squashOf == null && theirs.isPresent()) {
                throw Refusal.badInput(
                        attempt.id()
                                + " is pushed with its commits already, and a push is never forced; squash it where it is reviewed");
            }
            String onto = theirs.or(() -> remoteTarget).orElse(shownOn);
            String from = squashOf == null ? change.start().commit() : squashOf;
            String squashed = squash(merger, change, from, onto);
            guard.refuseClearText(squashed, onto);
            return new Outgoing(squashed, true, includes);
        }
        requireShown(
                repository.git(),
                change,
                Stream.of(Optional.of(shownOn), remoteTarget, theirs)
                        .flatMap(Optional::stream)
                        .toList());
        return new Outgoing(
                earlier == null || theirs.isEmpty() ? request.tip() : joined(earlier, theirs.get()),
                false,
                includes
                        + (remoteTarget.isEmpty()
                                ? ""
                                : unpushed(repository.git(), base, remoteTarget.get(), theirs, change)));
    }

    /** One commit with the change alone, so that none of the user's own goes along. */
    private String squash(ScratchMerger merger, Change change, String from, String onto) throws IOException {
        ScratchMerger.Merged merged = merger.apply(from, request.tip(), onto);
        if (!merged.clean()) {
            throw Refusal.badInput(attempt.id() + " cannot be squashed onto what the remote has, as it conflicts in "
                    + TerminalText.firstFew(merged.conflicts())
                    + "; push your own commits first, or leave out --squash");
        }
        if (merger.changesNothing(merged, onto)) {
            return onto;
        }
        Committer committer = repositories.committer(task, merger, request.agentAuthor());
        LandingCommitBuilder builder = new LandingCommitBuilder(
                merger, change, new Change.Merge(onto, merged, false, false, false), request, committer);
        String commit = cancellation.during(builder::squash).commit();
        merger.keep(commit, List.of(onto, request.tip()));
        return commit;
    }

    private String joined(PushedBranch earlier, String theirs) throws IOException {
        if (pushedCommits.takeIn(task, earlier, theirs) instanceof PushedCommitMerger.Intake.Joined joined) {
            return joined.tip();
        }
        throw Refusal.badInput(attempt.id() + " is not pushed, as it conflicts with what others pushed to "
                + earlier.name() + "; merge " + theirs.substring(0, 12) + " into its branch, then accept again");
    }

    private ForgeCli.Opened propose(ConnectedForgeProject forge, PushedBranch pushed) throws IOException {
        try {
            Forge.PullRequest found =
                    forge.forge().findOpen(forge.source(), pushed.name()).orElse(null);
            if (found == null && pushed.followed() != null && forge.configured()) {
                throw Refusal.badInput(
                        attempt.id() + " is pushed, but its pull request was merged or closed meanwhile: "
                                + pushed.followed().url());
            }
            Forge.PullRequest pull = found == null ? forge.forge().open(proposal(forge, pushed.name())) : found;
            // A squashed branch shares no history with the attempt's, so the agent could not merge for it.
            if (forge.configured() && pushed.squashOf() == null) {
                branches.save(pushed.with(new PushedBranch.Followed(forge.key(), pull.number(), pull.url())));
            }
            return new ForgeCli.Opened(pull.url(), found != null);
        } catch (ForgeFailure failure) {
            throw Refusal.unavailable(pushed.name() + " is pushed, but has no pull request: " + failure.getMessage());
        }
    }

    private Forge.Proposal proposal(@Nullable ConnectedForgeProject forge, String branch) {
        PostSanitizer text = forges.text(task.source().repo());
        IssueReference issue = task.options().issue();
        Long closes = issue != null && forge != null && issue.project().equals(forge.key()) ? issue.number() : null;
        return new Forge.Proposal(
                forge == null ? "" : forge.source(),
                branch,
                target,
                text.title(task.title()),
                new ResultForgeText(text, task, attempt).pullRequest(closes),
                request.needsReading());
    }

    private void requireNoSecrets() {
        Set<String> leaked = request.leakedSecrets();
        if (!leaked.isEmpty()) {
            throw Refusal.badInput(attempt.id() + " is not pushed, as its commits hold the secret "
                    + String.join(", ", leaked) + "; take it out of the history yourself, or retry");
        }
    }

    /** A push takes the whole history, so it must hold nothing but the work and what one of {@code known} has. */
    private void requireShown(HostGit git, Change change, List<String> known) throws IOException {
        for (String commit : change.foreign()) {
            if (!git.feed(HostGit.revisions(List.of(commit), known), "rev-list", "-1", "--stdin")
                    .isBlank()) {
                throw Refusal.badInput(attempt.id() + " is not pushed, as it builds on commits that " + target
                        + " lacks and the diff did not show (git log " + target + ".." + commit.substring(0, 12)
                        + "); accept it into a branch of " + target + ", and push that");
            }
        }
    }

    /** Words on the user's own commits beneath the work that the remote lacks, if there are any. */
    private String unpushed(HostGit git, String remote, String remoteTarget, Optional<String> theirs, Change change)
            throws IOException {
        List<String> known =
                Stream.concat(Stream.of(remoteTarget), theirs.stream()).toList();
        String count = git.feed(HostGit.revisions(change.foreign(), known), "rev-list", "--count", "--stdin")
                .strip();
        return count.equals("0")
                ? ""
                : "; it also holds " + count + " of your commits, which " + remote + "/" + target + " lacks";
    }
}
