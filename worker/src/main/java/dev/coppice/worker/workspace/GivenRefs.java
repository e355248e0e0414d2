package dev.coppice.worker.workspace;

import dev.coppice.worker.files.HostFiles;
import dev.coppice.worker.spec.RepositorySpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a sandbox is given of one repository. It can read the objects that these reach, and no others.
 *
 * @param refs the id of each, by its full name
 * @param symbolic the target of each remote's HEAD, by name
 * @param common the ids that every attempt gets: the default branch, its remote-tracking refs, and tags
 * @param shared those and the ids of the user's other refs, without anything that is one task's own
 * @param commits given by id, such as the base
 * @param branchTips of the base's branch and then the default branch, as far as they are in {@code shared}
 */
record GivenRefs(
        Map<String, String> refs,
        Map<String, String> symbolic,
        Set<String> common,
        Set<String> shared,
        Set<String> commits,
        List<String> branchTips) {
    static final String HEADS = "refs/heads/";
    static final String REMOTES = "refs/remotes/";
    private static final String TAGS = "refs/tags/";
    private static final List<String> USUAL_DEFAULTS = List.of("main", "master");
    private static final Pattern REMOTE_BRANCH = Pattern.compile("refs/remotes/[^/]+/(.*)");
    private static final Pattern RESULT = Pattern.compile("refs/(heads/|remotes/[^/]+/)?coppice/.*");

    private record Ref(String id, String target, String upstream) {}

    static GivenRefs of(SourceRepository source, RepositorySpec spec) throws IOException {
        List<String> commits = new ArrayList<>(List.of(spec.base(), spec.start()));
        spec.refs().stream().filter(Snapshot::isObjectId).forEach(commits::add);
        GivenRefs given = read(source, spec.baseBranch(), commits, spec.refs());
        // The attempt's own branch is made inside.
        given.refs.remove(HEADS + spec.branch());
        return given;
    }

    /** For a submodule, whose {@code commits} are the pinned one. */
    static GivenRefs of(SourceRepository submodule, List<String> commits, RepositorySpec spec) throws IOException {
        return read(submodule, null, commits, spec.refs());
    }

    /** With a further commit. */
    GivenRefs and(String commit) {
        return new GivenRefs(refs, symbolic, common, shared, union(commits, List.of(commit)), branchTips);
    }

    Set<String> all() {
        return union(refs.values(), commits);
    }

    static Set<String> union(Collection<String> first, Collection<String> second) {
        return Stream.concat(first.stream(), second.stream()).collect(Collectors.toCollection(TreeSet::new));
    }

    private static GivenRefs read(
            SourceRepository source, @Nullable String branch, List<String> commits, List<String> listed)
            throws IOException {
        Map<String, Ref> known = list(
                source,
                Stream.concat(
                        Stream.of(TAGS, REMOTES),
                        Stream.concat(USUAL_DEFAULTS.stream(), Stream.ofNullable(branch))
                                .map(name -> HEADS + name)));
        List<String> ofDefault = defaultBranch(source, known)
                .map(name -> withRemotes(name, known))
                .orElse(List.of());
        List<String> ofBase = branch == null ? List.of() : withRemotes(branch, known);

        Map<String, String> refs = new TreeMap<>();
        Stream.concat(ofDefault.stream(), known.keySet().stream().filter(name -> name.startsWith(TAGS)))
                .forEach(name -> refs.put(name, idOf(name, known)));
        Set<String> common = new TreeSet<>(refs.values());
        ofBase.forEach(name -> refs.put(name, idOf(name, known)));
        list(source, listed.stream().filter(word -> !Snapshot.isObjectId(word)).flatMap(GivenRefs::patterns))
                .forEach((name, ref) -> refs.put(name, ref.id()));

        Set<String> shared = new TreeSet<>(common);
        refs.keySet().stream().filter(RESULT.asMatchPredicate().negate()).forEach(name -> shared.add(refs.get(name)));
        String detached =
                HostFiles.text(source.worktreeFolder().resolve("HEAD")).strip();
        if (commits.contains(detached)) {
            shared.add(detached);
        }
        Map<String, String> symbolic = new TreeMap<>();
        known.forEach((name, ref) -> {
            if (name.startsWith(REMOTES) && refs.containsKey(ref.target())) {
                symbolic.put(name, ref.target());
            }
        });
        refs.keySet().removeAll(symbolic.keySet());
        List<String> branchTips = Stream.of(ofBase, ofDefault)
                .flatMap(names -> names.stream().limit(1))
                .map(name -> idOf(name, known))
                .filter(shared::contains)
                .toList();
        return new GivenRefs(refs, symbolic, common, shared, new TreeSet<>(commits), branchTips);
    }

    private static String idOf(String name, Map<String, Ref> known) {
        return Optional.ofNullable(known.get(name)).orElseThrow().id();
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
            known.putAll(list(source, Stream.of(HEADS + branch)));
        }
        return !withRemotes(branch, known).isEmpty();
    }

    /** Those that exist of the branch, its upstream, and each remote's branch of the same name. */
    private static List<String> withRemotes(String branch, Map<String, Ref> known) {
        Ref local = known.get(HEADS + branch);
        return Stream.of(
                        Stream.of(HEADS + branch),
                        Stream.ofNullable(local).map(Ref::upstream).filter(name -> name.startsWith(REMOTES)),
                        known.keySet().stream()
                                .filter(name -> name.endsWith(branch)
                                        && branchOfRemote(name).equals(Optional.of(branch))))
                .flatMap(names -> names)
                .filter(known::containsKey)
                .toList();
    }

    private static Optional<String> branchOfRemote(String ref) {
        return REMOTE_BRANCH.matcher(ref).results().findFirst().map(match -> match.group(1));
    }

    private static Map<String, Ref> list(SourceRepository source, Stream<String> patterns) throws IOException {
        List<String> command = new ArrayList<>(patterns.distinct().toList());
        Map<String, Ref> refs = new TreeMap<>();
        if (!command.isEmpty()) {
            command.addAll(0, List.of("for-each-ref", "--format=%(refname) %(objectname) %(symref) %(upstream)"));
            // A mirror has its refs before their objects.
            source.git()
                    .offline()
                    .with("GIT_REF_PARANOIA", "1")
                    .run(command.toArray(String[]::new))
                    .lines()
                    .map(line -> line.split(" ", -1))
                    .forEach(words -> refs.put(words[0], new Ref(words[1], words[2], words[3])));
        }
        return refs;
    }
}
