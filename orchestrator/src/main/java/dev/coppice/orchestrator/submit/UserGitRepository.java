package dev.coppice.orchestrator.submit;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.config.settings.Profile;
import dev.coppice.orchestrator.config.value.RequestTextRules;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.task.TaskBase;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.ChangedPathMatcher;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.TemporaryRefs;
import dev.coppice.worker.git.checkout.PartialCloneFetcher;
import dev.coppice.worker.git.checkout.UncommittedWorkSaver;
import dev.coppice.worker.git.snapshot.Snapshot;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.CommitAuthor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The user's repository, as a new task finds it. Changes nothing of the user's. */
final class UserGitRepository {

    private final Path root;
    private final boolean bare;
    private final HostGit git;
    private final Map<String, TaskBase> sources = new HashMap<>();
    private final Map<String, String> environment;
    private @Nullable SourceRepository repository;
    private @Nullable TaskBase head;
    private @Nullable TaskBase uncommitted;
    private List<String> leftOutOfUncommitted = List.of();

    private UserGitRepository(Path root, boolean bare, Map<String, String> environment) {
        this.root = root;
        this.bare = bare;
        this.environment = environment;
        this.git = HostGit.in(root, environment);
    }

    static UserGitRepository open(String path, Map<String, String> environment) throws IOException {
        if (!path.startsWith("/")
                || !Files.isDirectory(Path.of(RequestTextRules.text(path, "the repository's path", 4096)))) {
            throw Refusal.badInput(UserMessage.of(
                    "there is no folder " + TerminalText.line(path, 200)
                            + "; give the full path of a git repository with ",
                    MessageTerms.REPO));
        }
        HostGit here = HostGit.in(Path.of(path), environment);
        // One git call gives all that most tasks need.
        String[] usual = here.ask("rev-parse", "HEAD^{commit}", "--symbolic-full-name", "HEAD", "--show-toplevel")
                .orElse("")
                .split("\n", 3);
        if (usual.length == 3 && Snapshot.isObjectId(usual[0])) {
            UserGitRepository repository = new UserGitRepository(Path.of(usual[2]), false, environment);
            repository.head = new TaskBase(repository.root, usual[0], branchOf(usual[1]), null, true, false);
            return repository;
        }
        Optional<String> top = here.ask("rev-parse", "--show-toplevel");
        if (top.isPresent()) {
            return new UserGitRepository(Path.of(top.get()), false, environment);
        }
        boolean bare;
        try {
            bare = here.run("rev-parse", "--is-bare-repository").equals("true");
        } catch (IOException e) {
            throw Refusal.badInput(
                    e instanceof HostGit.Failure failed && failed.errors().contains("dubious ownership")
                            ? UserMessage.of(path
                                    + " belongs to another user, so git does not trust it; run Coppice as that user")
                            : UserMessage.of(path + " is not a git repository; ", MessageTerms.NAME_REPOSITORY));
        }
        if (!bare) {
            throw Refusal.badInput(
                    UserMessage.of(path + " is inside a .git folder; name the checkout with ", MessageTerms.REPO));
        }
        return new UserGitRepository(Path.of(here.run("rev-parse", "--absolute-git-dir")), true, environment);
    }

    Path root() {
        return root;
    }

    SourceRepository sourceRepository() throws IOException {
        if (repository == null) {
            repository = SourceRepository.open(root, environment);
        }
        return repository;
    }

    TaskBase source(@Nullable String revision) throws IOException {
        String name = RequestTextRules.text(requireNonNullElse(revision, "HEAD"), "the base", 1000);
        if (!sources.containsKey(name)) {
            TaskBase source = name.equals("HEAD") && head != null ? head : resolve(name);
            requireUsable(source.base());
            sources.put(name, source);
        }
        return sources.get(name);
    }

    TaskBase uncommitted(CommitAuthor author, TemporaryRefs temporaryRefs) throws IOException {
        if (bare) {
            throw Refusal.badInput(
                    UserMessage.of(root + " is bare, and so has no uncommitted work; leave out ", MessageTerms.DIRTY));
        }
        if (uncommitted == null) {
            TaskBase committed = source(null);
            UncommittedWorkSaver.Saved saved =
                    UncommittedWorkSaver.save(sourceRepository(), committed.base(), author, temporaryRefs);
            leftOutOfUncommitted = saved.leftOut();
            uncommitted = new TaskBase(
                    root,
                    saved.commit(),
                    committed.branch(),
                    null,
                    true,
                    !saved.commit().equals(committed.base()));
        }
        return uncommitted;
    }

    private TaskBase resolve(String name) throws IOException {
        String commit = git.ask("rev-parse", "-q", "--verify", "--end-of-options", name + "^{commit}")
                .filter(id -> id.matches("\\p{XDigit}+"))
                .orElseThrow(() -> Refusal.badInput(
                        name.equals("HEAD")
                                ? root + " has no commits yet; commit something first"
                                : "there is no commit '" + TerminalText.line(name, 80) + "' in " + root
                                        + "; give a branch, tag or commit as the base"));
        String ref = git.ask("rev-parse", "-q", "--verify", "--symbolic-full-name", "--end-of-options", name)
                .orElse("");
        return new TaskBase(root, commit, branchOf(ref), null, true, false);
    }

    private static @Nullable String branchOf(String ref) {
        return Stream.of("refs/heads/", TaskBase.FETCHED)
                .filter(ref::startsWith)
                .map(prefix -> ref.substring(prefix.length()))
                .findFirst()
                .orElse(null);
    }

    boolean hasAny(TaskBase source, String glob) throws IOException {
        return !ChangedPathMatcher.matching(git, null, source.base(), List.of(glob))
                .isEmpty();
    }

    void requireRemote(TaskBase source) throws IOException {
        if (source.branch() == null || git.run("remote").isEmpty()) {
            throw Refusal.badInput(UserMessage.of(
                    MessageTerms.PR,
                    " needs a branch to start from and a remote to push to; ",
                    source.branch() == null
                            ? UserMessage.of("name a branch with ", MessageTerms.BASE)
                            : "add one with `git remote add`"));
        }
    }

    private void requireUsable(String commit) throws IOException {
        if (sourceRepository().hasBranch("coppice")) {
            throw Refusal.badInput(
                    "a branch named 'coppice' keeps git from making coppice/* branches; rename it: git branch -m coppice coppice-old");
        }
        if (!PartialCloneFetcher.complete(sourceRepository(), commit)) {
            throw Refusal.badInput(
                    "this partial clone lacks files of the base, and its remote did not give them; fetch them with: git diff --shortstat $(git hash-object -t tree /dev/null) "
                            + commit);
        }
    }

    /** What the profile brings from the checkout. */
    IncludedFiles included(Profile profile, TaskBase source, Path home) throws IOException {
        return IncludedFiles.of(sourceRepository(), root, source.base(), profile, home);
    }

    /** The folder at this path, relative to the top. Empty for the top itself, and for a path elsewhere. */
    String folderAt(@Nullable String path) {
        return Optional.ofNullable(path)
                .filter(named -> !bare && named.matches("/[^\\x00]*"))
                .flatMap(named -> OptionalHostFiles.realPath(Path.of(named)))
                .filter(real -> real.startsWith(root))
                .map(real -> root.relativize(real).toString())
                .orElse("");
    }

    boolean hasFolder(TaskBase source, String folder) throws IOException {
        return sourceRepository().holdsCodeAt(source.base(), Path.of(folder));
    }

    HostGit git() {
        return git;
    }

    /** The submodules and nested repositories whose uncommitted work was asked for, and is not in this base. */
    List<String> leftOutOf(TaskBase source) {
        return source.equals(uncommitted) ? leftOutOfUncommitted : List.of();
    }

    /** Whether the user may expect this base to hold the changes in their checkout, although it does not. */
    boolean mayLackUncommittedWork(TaskBase source) {
        return !bare && !source.equals(uncommitted) && !source.equals(sources.get(TaskBase.FETCHED + source.branch()));
    }
}
