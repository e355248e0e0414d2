package dev.coppice.worker.workspace;

import dev.coppice.worker.files.Fingerprint;
import dev.coppice.worker.files.HostFiles;
import dev.coppice.worker.files.Trees;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.spec.RepositorySpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A bare copy of another machine's repository, which stands in for it on a worker. It holds only what turns have needed. */
public final class Mirror {
    private static final int MOST_HAVES = 2000;
    private static final Map<Path, Object> LOCKS = new ConcurrentHashMap<>();

    private final Path root;
    private final Shipment shipment;
    private final HostGit git;

    /** Brings objects from the other machine into a file. */
    public interface Fetcher {
        void pack(int part, List<String> haves, Path file) throws IOException, InterruptedException;

        void largeFile(String id, Path file) throws IOException, InterruptedException;
    }

    /** A shallow clone that is deepened gets a new mirror, since the old one's history is cut elsewhere. */
    public Mirror(Path mirrors, Path original, Shipment shipment, Map<String, String> environment) {
        List<String> cuts = shipment.parts().stream()
                .map(Shipment.Part::shallow)
                .filter(cut -> !cut.isEmpty())
                .toList();
        this.root = mirrors.resolve(
                Fingerprint.of(List.of(original, shipment.parts().get(0).objectFormat(), cuts)));
        this.shipment = shipment;
        this.git = HostGit.in(root, environment).offline();
    }

    /** The same turn, with this mirror as its repository. */
    public RepositorySpec standIn(RepositorySpec spec) {
        return new RepositorySpec(
                root,
                spec.base(),
                spec.baseBranch(),
                spec.start(),
                spec.branch(),
                spec.branchExists(),
                spec.message(),
                spec.author(),
                List.of(),
                spec.refs());
    }

    public void update(RepositorySpec spec, Path scratch, Fetcher fetcher) throws IOException, InterruptedException {
        synchronized (LOCKS.computeIfAbsent(root, path -> new Object())) {
            for (int index = 0; index < shipment.parts().size(); index++) {
                update(index, spec.start(), scratch.resolve("in.pack"), fetcher);
            }
            for (String name : InfoFiles.NAMES) {
                replace(root.resolve("info").resolve(name), shipment.files().getOrDefault(name, ""));
            }
            for (LargeFiles.Pointer pointer : shipment.largeFiles()) {
                if (!Files.exists(largeFile(pointer))) {
                    fetcher.largeFile(pointer.id(), scratch.resolve("in.large"));
                    Files.move(scratch.resolve("in.large"), Trees.clear(root, largeFile(pointer)));
                }
            }
            String branch = "refs/heads/" + spec.branch();
            git.feed(
                    List.of(spec.branchExists() ? "update " + branch + " " + spec.start() : "delete " + branch),
                    "update-ref",
                    "--stdin");
        }
    }

    private void update(int index, String start, Path pack, Fetcher fetcher) throws IOException, InterruptedException {
        Shipment.Part part = shipment.parts().get(index);
        Path folder = root.resolve(part.folder()).normalize();
        Files.createDirectories(
                Trees.forceFolder(Trees.createPrivate(root), folder).resolve("objects/pack"));
        Files.createDirectories(folder.resolve("refs"));
        replace(folder.resolve("HEAD"), "ref: refs/heads/unborn\n");
        replace(
                folder.resolve("config"),
                PrivateRepository.config(part.objectFormat())
                        + shipment.settings().asConfig()
                        + InfoFiles.globalConfig(Path.of("info")));
        if (!part.shallow().isEmpty()) {
            replace(folder.resolve("shallow"), part.shallow());
        }
        HostGit store = git.at(folder);
        Map<String, String> refs = new LinkedHashMap<>();
        store.run("for-each-ref", "--sort=-creatordate", "--format=%(refname) %(objectname)")
                .lines()
                .map(line -> line.split(" ", 2))
                .forEach(words -> refs.put(words[0], words[1]));
        // By name, since a partial clone may have sent a tag's commit without its files.
        if (!refs.entrySet().containsAll(part.refs().entrySet())) {
            fetcher.pack(
                    index, refs.values().stream().distinct().limit(MOST_HAVES).toList(), pack);
            store.run(pack, HostCommand::text, "index-pack", "--stdin");
            Files.delete(pack);
        }
        if (index == 0) {
            dropDeletedTags(refs.keySet(), part.refs().keySet(), start);
        }
        store.feed(
                part.refs().entrySet().stream()
                        .map(ref -> "update " + ref.getKey() + " " + ref.getValue())
                        .toList(),
                "update-ref",
                "--stdin");
    }

    /** A tag that was not sent is gone from the original if it lies in this history, or if its name is in another's way. */
    private void dropDeletedTags(Set<String> here, Set<String> sent, String start) throws IOException {
        List<String> unsent = here.stream()
                .filter(name -> name.startsWith("refs/tags/") && !sent.contains(name))
                .toList();
        if (unsent.isEmpty()) {
            return;
        }
        Set<String> reached = git.run("for-each-ref", "--merged=" + start, "--format=%(refname)", "refs/tags")
                .lines()
                .collect(Collectors.toSet());
        git.feed(
                unsent.stream()
                        .filter(name -> reached.contains(name)
                                || sent.stream()
                                        .anyMatch(
                                                other -> other.startsWith(name + "/") || name.startsWith(other + "/")))
                        .map(name -> "delete " + name)
                        .toList(),
                "update-ref",
                "--stdin");
    }

    /** Attempts that run meanwhile must never see half a file. */
    private static void replace(Path file, String text) throws IOException {
        if (!Files.exists(file) || !HostFiles.text(file).equals(text)) {
            Files.createDirectories(file.getParent());
            Files.move(Files.writeString(file.resolveSibling("draft"), text), file, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    /** Packs what a turn added, and keeps it under {@code name}. Returns the Git LFS objects that belong to it. */
    public List<LargeFiles.Pointer> packResult(String name, String start, List<String> tips, Path file)
            throws IOException {
        git.run("update-ref", "refs/coppice/results/" + name, tips.get(0));
        git.pack(tips, List.of(start), file);
        if (!Files.exists(root.resolve("lfs"))) {
            return List.of();
        }
        List<String> revisions =
                Stream.concat(tips.stream(), Stream.of("^" + start)).toList();
        return LargeFiles.pointersAmong(
                        git,
                        git.feed(revisions, "rev-list", "--objects", "--no-object-names", "--stdin")
                                .lines()
                                .toList())
                .stream()
                .filter(pointer -> Files.exists(largeFile(pointer)))
                .toList();
    }

    public Path largeFile(LargeFiles.Pointer pointer) {
        return pointer.in(root.resolve("lfs/objects"));
    }

    /** Joins the packs of many fetches, when git finds that due. */
    public static void tidy(Path mirror, Map<String, String> environment) throws IOException {
        HostGit.in(mirror, environment)
                .ask("-c", "gc.auto=6700", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet");
    }
}
