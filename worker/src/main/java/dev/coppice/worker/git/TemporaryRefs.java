package dev.coppice.worker.git;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps new commits from git's garbage collection until it is closed, by when a lasting ref names those that are wanted. */
public final class TemporaryRefs implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TemporaryRefs.class);
    // Git reads refs in the order of their names, so it cannot miss both this and the one that takes over.
    private static final TemporaryNames REFS = new TemporaryNames("refs/coppice/arriving/");

    private final List<Held> held = new ArrayList<>();

    private record Held(HostGit git, String ref) {}

    /**
     * Copies a commit that was made in {@code from} to the user's repository, with all that it needs.
     *
     * @param known commits that refs of the repository reach, the new commit's first parent first
     */
    public void bring(SourceRepository source, HostGit from, String commit, List<String> known, Path scratch)
            throws IOException {
        Set<String> objects = new LinkedHashSet<>(added(from, commit, known.get(0)));
        for (String other : known.subList(1, known.size())) {
            added(from, other, known.get(0)).forEach(objects::remove);
        }
        String ref = REFS.next();
        held.add(new Held(source.git(), ref));
        new RepositoryObjectImporter(source)
                .copy(from, List.copyOf(objects), scratch, () -> source.git().run("update-ref", ref, commit));
    }

    private static List<String> added(HostGit git, String commit, String since) throws IOException {
        return git.run("rev-list", "--objects", "--no-object-names", "--missing=allow-promisor", commit, "^" + since)
                .lines()
                .toList();
    }

    /** Also drops the refs of processes that died. */
    @Override
    public void close() {
        for (Held one : held) {
            try {
                List<String> deletions = one.git()
                        .run("for-each-ref", "--format=%(refname)", REFS.prefix())
                        .lines()
                        .filter(ref -> ref.equals(one.ref()) || REFS.isAbandoned(ref))
                        .map(ref -> "delete " + ref)
                        .toList();
                one.git().feed(deletions, "update-ref", "--stdin");
            } catch (IOException e) {
                LOG.warn("cannot delete {}: {}", one.ref(), e.getMessage());
            }
        }
        held.clear();
    }
}
