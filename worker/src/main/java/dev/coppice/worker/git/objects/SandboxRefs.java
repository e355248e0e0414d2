package dev.coppice.worker.git.objects;

import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.snapshot.Snapshot;
import dev.coppice.worker.spec.RepositorySpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a sandbox is given of one repository. It can read the objects that these reach, and no others.
 *
 * @param refs the id of each, by its full name
 * @param symbolic the target of each remote's HEAD, by name
 * @param common the ids that every attempt gets: the default branch, its remote-tracking refs, and tags
 * @param shared those and the ids of the user's other refs, without anything that is specific to one task
 * @param commits given by id, such as the base
 * @param branchTips of the base's branch and then the default branch, as far as they are in {@code shared}
 */
public record SandboxRefs(
        Map<String, String> refs,
        Map<String, String> symbolic,
        Set<String> common,
        Set<String> shared,
        Set<String> commits,
        List<String> branchTips) {
    public static final String HEADS = "refs/heads/";
    private static final String REMOTES = "refs/remotes/";
    private static final String TAGS = "refs/tags/";
    private static final List<String> USUAL_DEFAULTS = List.of("main", "master");
    private static final Pattern REMOTE_BRANCH = Pattern.compile("refs/remotes/[^/]+/(.*)");
    private static final Pattern RESULT = Pattern.compile("refs/(heads/|remotes/[^/]+/)?coppice/.*");

    private record Ref(String name, String id, String target, String upstream) {}

    public static SandboxRefs of(SourceRepository source, RepositorySpec spec) throws IOException {
        List<String> commits = new ArrayList<>(List.of(spec.base(), spec.start()));
        spec.refs().stream().filter(Snapshot::isObjectId).forEach(commits::add);
        SandboxRefs given = read(source, spec.baseBranch(), commits, spec.refs());
        // The attempt's own branch is made inside.
        given.refs.remove(HEADS + spec.branch());
        return given;
    }

    /** For a submodule, whose {@code commits} are the pinned one. */
    public static SandboxRefs of(SourceRepository submodule, List<String> commits, RepositorySpec spec)
            throws IOException {
        return read(submodule, null, commits, spec.refs());
    }

    /** With a further commit. */
    public SandboxRefs withCommit(String commit) {
        return new SandboxRefs(refs, symbolic, common, shared, union(commits, List.of(commit)), branchTips);
    }

    public Set<String> all() {
        return union(refs.values(), commits);
    }

    public static boolean isBranch(String ref) {
        return ref.startsWith(HEADS) || ref.startsWith(REMOTES);
    }

    static Set<String> union(Collection<String> first, Collection<String> second) {
        Set<String> both = new HashSet<>(first);
        both.addAll(second);
        return both;
    }

    private static SandboxRefs read(
            SourceRepository source, @Nullable String branch, List<String> commits, List<String> listed)
            throws IOException {
        Stream<String> branches = Stream.concat(USUAL_DEFAULTS.stream(), Stream.ofNullable(branch));
        // There may be thousands of tags, and every start waits for this, so they are gone through only once.
        Map<String, String> refs = new LinkedHashMap<>();
        Map<String, Ref> known = new TreeMap<>();
        for (Ref ref : list(source, Stream.concat(Stream.of(TAGS, REMOTES), branches.map(name -> HEADS + name)))) {
            if (ref.name().startsWith(TAGS)) {
                refs.put(ref.name(), ref.id());
            } else {
                known.put(ref.name(), ref);
            }
        }
        List<Ref> ofDefault = defaultBranch(source, known)
                .map(name -> withRemotes(name, known))
                .orElse(List.of());
        ofDefault.forEach(ref -> refs.put(ref.name(), ref.id()));
        Set<String> common = new HashSet<>(refs.values());

        List<Ref> ofBase = branch == null ? List.of() : withRemotes(branch, known);
        List<Ref> others = new ArrayList<>(ofBase);
        others.addAll(list(
                source,
                listed.stream().filter(word -> !Snapshot.isObjectId(word)).flatMap(SandboxRefs::patterns)));
        Set<String> shared = new HashSet<>(common);
        for (Ref ref : others) {
            refs.put(ref.name(), ref.id());
            if (!RESULT.matcher(ref.name()).matches()) {
                shared.add(ref.id());
            }
        }
        String detached =
                OptionalHostFiles.text(source.worktreeFolder().resolve("HEAD")).strip();
        if (commits.contains(detached)) {
            shared.add(detached);
        }
        Map<String, String> symbolic = new TreeMap<>();
        known.forEach((name, ref) -> {
            if (name.startsWith(REMOTES) && refs.containsKey(ref.target())) {
                symbolic.put(name, ref.target());
            }
        });
        symbolic.keySet().forEach(refs::remove);
        List<String> branchTips = Stream.of(ofBase, ofDefault)
                .flatMap(found -> found.stream().limit(1))
                .map(Ref::id)
                .filter(shared::contains)
                .toList();
        return new SandboxRefs(refs, symbolic, common, shared, new TreeSet<>(commits), branchTips);
    }

    /** A short name stands for a branch, a remote's branch or a tag, or for such as {@code notes/commits}. */
    private static Stream<String> patterns(String listed) {
        if (listed.equals("refs") || listed.startsWith("refs/")) {
            return Stream.of(listed);
        }
        Stream<String> usual = Stream.of(HEADS + listed, REMOTES + listed, TAGS + listed);
        return listed.matches("\\w+/.+") && !listed.startsWith("coppice/")
                ? Stream.concat(usual, Stream.of("refs/" + listed))
                : usual;
    }

    /** Adds the branch to {@code known}. */
    private static Optional<String> defaultBranch(SourceRepository source, Map<String, Ref> known) throws IOException {
        Optional<String> named = Stream.concat(Stream.of(REMOTES + "origin/HEAD"), known.keySet().stream())
                .filter(name -> name.endsWith("/HEAD"))
                .flatMap(name -> Stream.ofNullable(known.get(name)))
                .flatMap(head -> branchOfRemote(head.target()).stream())
                .findFirst();
        if (named.isEmpty() && source.isBare()) {
            named = source.git().ask("symbolic-ref", "-q", "HEAD").map(ref -> ref.replaceFirst("^" + HEADS, ""));
        }
        if (named.isPresent() && has(source, named.get(), known)) {
            return named;
        }
        for (String usual : USUAL_DEFAULTS) {
            if (has(source, usual, known)) {
                return Optional.of(usual);
            }
        }
        named = source.git().ask("config", "init.defaultBranch");
        return named.isPresent() && has(source, named.get(), known) ? named : Optional.empty();
    }

    private static boolean has(SourceRepository source, String branch, Map<String, Ref> known) throws IOException {
        if (!USUAL_DEFAULTS.contains(branch) && !known.containsKey(HEADS + branch)) {
            list(source, Stream.of(HEADS + branch)).forEach(ref -> known.put(ref.name(), ref));
        }
        return !withRemotes(branch, known).isEmpty();
    }

    /** Those that exist of the branch, its upstream, and each remote's branch of the same name. */
    private static List<Ref> withRemotes(String branch, Map<String, Ref> known) {
        Ref local = known.get(HEADS + branch);
        return Stream.of(
                        Stream.of(HEADS + branch),
                        Stream.ofNullable(local).map(Ref::upstream).filter(name -> name.startsWith(REMOTES)),
                        known.keySet().stream()
                                .filter(name -> name.endsWith(branch)
                                        && branchOfRemote(name).equals(Optional.of(branch))))
                .flatMap(names -> names)
                .flatMap(name -> Stream.ofNullable(known.get(name)))
                .toList();
    }

    private static Optional<String> branchOfRemote(String ref) {
        return REMOTE_BRANCH.matcher(ref).results().findFirst().map(match -> match.group(1));
    }

    private static List<Ref> list(SourceRepository source, Stream<String> patterns) throws IOException {
        List<String> command = new ArrayList<>(patterns.distinct().toList());
        if (command.isEmpty()) {
            return List.of();
        }
        command.addAll(0, List.of("for-each-ref", "--format=%(refname) %(objectname) %(symref) %(upstream)"));
        // A mirror has its refs before their objects.
        String listing = source.git().offline().with("GIT_REF_PARANOIA", "1").run(command.toArray(String[]::new));
        String[] words = listing.replace('\n', ' ').split(" ", -1);
        List<Ref> refs = new ArrayList<>();
        for (int at = 0; at + 3 < words.length; at += 4) {
            refs.add(new Ref(words[at], words[at + 1], words[at + 2], words[at + 3]));
        }
        return refs;
    }
}
