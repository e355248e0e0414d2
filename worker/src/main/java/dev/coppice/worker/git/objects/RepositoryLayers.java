package dev.coppice.worker.git.objects;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.CheckoutSettings;
import dev.coppice.worker.git.LfsObjects;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.journal.TextListHash;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One repository's part of the {@link ObjectStore}. A layer is named after all the tips that it and those below it
 * hold, so refs that have not moved find theirs without git. A new one is laid only on layers whose tips it reaches.
 */
public final class RepositoryLayers {
    private static final Logger LOG = LoggerFactory.getLogger(RepositoryLayers.class);
    /** So many of the latest commits are kept out of the lowest layer, which an amend or a rebase then leaves valid. */
    private static final int RECENT_COMMITS = 50;
    /** Every pack slows git a little, so a stack this deep has its upper layers packed as one. */
    private static final int DEEPEST_SHARED = 12;

    private static final int DEEPEST_OWN = 22;
    private static final int JOINED = 10;
    /** A gc can take a pack away while git reads it. */
    private static final int TRIES = 2;

    private final ObjectStore store;
    private final SourceRepository source;
    private final boolean partial;
    private final String key;

    /**
     * What was lent.
     *
     * @param shared the stack for {@link SandboxRefs#shared}, which later attempts can use too
     * @param all the stack for all that was given
     * @param tips those of the given ids that the repository has
     */
    public record Loan(List<PackLayer> shared, List<PackLayer> all, Set<String> tips) {}

    RepositoryLayers(ObjectStore store, SourceRepository source) throws IOException {
        this.store = store;
        this.source = source;
        this.partial = source.mayBePartial();
        // The same tips reach other objects once a shallow clone is deepened.
        this.key = TextListHash.of(List.of(
                source.identity(),
                source.objectFormat(),
                OptionalHostFiles.text(source.gitFolder().resolve("shallow")),
                partial));
    }

    public Object lock() {
        return store.lock(key);
    }

    /** Adds to the object folder what {@code given} reaches, and nothing else. Packs what the store lacks of that. */
    public Loan lend(SandboxRefs given, Path objects) throws IOException {
        Optional<Loan> ready = lendIfReady(given, objects);
        if (ready.isPresent()) {
            return ready.get();
        }
        synchronized (lock()) {
            for (int tried = 0; tried < TRIES; tried++) {
                try {
                    return pack(given, objects);
                } catch (IOException e) {
                    LOG.warn("cannot pack {}: {}", source.gitFolder(), e.getMessage());
                }
            }
            try {
                return packDamaged(given, objects);
            } catch (IOException e) {
                throw new IOException(
                        "cannot copy the history of " + source.gitFolder() + " for the sandbox (" + e.getMessage()
                                + "); see that the disk has room and that `git fsck` passes",
                        e);
            }
        }
    }

    public Optional<Loan> lendIfReady(SandboxRefs given, Path objects) throws IOException {
        Set<String> tips = given.all();
        Set<String> checkouts = checkouts(given);
        List<PackLayer> shared = link(folderOf(given.shared(), Set.of()), objects);
        List<PackLayer> all =
                tips.equals(given.shared()) && checkouts.isEmpty() ? shared : link(folderOf(tips, checkouts), objects);
        return all.isEmpty() || (shared.isEmpty() && !given.shared().isEmpty())
                ? Optional.empty()
                : Optional.of(new Loan(markShared(shared), all, tips));
    }

    /** Links every layer, whoever it was made for, so not for a sandbox. Returns their tips. */
    public Set<String> lendEverything(Path objects) throws IOException {
        List<PackLayer> lent = new ArrayList<>();
        for (Path folder : folders()) {
            lent.addAll(link(folder, objects));
        }
        return PackLayerWriter.tipsOf(lent);
    }

    /** Where layers keep Git LFS objects. */
    public List<Path> largeFileFolders() {
        return folders().stream()
                .map(PackLayer::largeFilesIn)
                .filter(Files::isDirectory)
                .toList();
    }

    private Loan pack(SandboxRefs given, Path objects) throws IOException {
        // A broken ref is left out, as git leaves it out of a clone.
        Set<String> tips = source.present(given.all());
        List<PackLayer> shared = List.of();
        for (Set<String> level : List.of(given.common(), given.shared())) {
            Set<String> present = only(level, tips);
            if (!present.isEmpty()) {
                shared = markShared(obtain(present, Set.of(), given.branchTips(), DEEPEST_SHARED, objects));
            }
        }
        return new Loan(shared, obtain(tips, only(checkouts(given), tips), List.of(), DEEPEST_OWN, objects), tips);
    }

    /** A repository that has lost some old file is still of use. No other attempt gets this copy, as the repository may be repaired. */
    private Loan packDamaged(SandboxRefs given, Path objects) throws IOException {
        Set<String> tips = source.present(given.all());
        Path folder = store.root().resolve("damaged-" + UUID.randomUUID());
        try (PackLayerWriter writer = new PackLayerWriter(source, store.newDraft(), true)) {
            writer.write(folder, tips, List.of(), Set.of(), false);
        }
        return new Loan(List.of(), linkNew(folder, objects), tips);
    }

    /** A partial clone may have fetched the files of these since any layer was made. */
    private Set<String> checkouts(SandboxRefs given) {
        return partial ? SandboxRefs.union(given.commits(), given.branchTips()) : Set.of();
    }

    private List<PackLayer> obtain(
            Set<String> tips, Set<String> checkouts, List<String> branchTips, int deepest, Path objects)
            throws IOException {
        Path folder = folderOf(tips, checkouts);
        List<PackLayer> stack = link(folder, objects);
        if (!stack.isEmpty()) {
            return stack;
        }
        store.drop(folder);
        List<PackLayer> below = bestStackWithin(tips);
        if (below.isEmpty()) {
            Set<String> old = oldHistory(branchTips.stream().filter(tips::contains));
            below = old.isEmpty() ? below : obtain(old, Set.of(), List.of(), deepest, objects);
        } else if (below.size() >= deepest) {
            below = below.subList(0, deepest - JOINED);
        }
        try (PackLayerWriter writer = new PackLayerWriter(source, store.newDraft(), partial)) {
            if (link(below, objects)) {
                writer.write(folder, tips, below, checkouts, hasLargeFiles());
            }
        }
        return linkNew(folder, objects);
    }

    private static List<PackLayer> linkNew(Path folder, Path objects) throws IOException {
        List<PackLayer> stack = link(folder, objects);
        if (stack.isEmpty()) {
            throw new IOException("the copy was deleted while it was made");
        }
        return stack;
    }

    private boolean hasLargeFiles() throws IOException {
        return Files.isDirectory(
                LfsObjects.of(source, CheckoutSettings.of(source.git())).objects());
    }

    private Set<String> oldHistory(Stream<String> branchTips) throws IOException {
        Optional<String> tip = branchTips.reduce((first, last) -> last);
        if (tip.isEmpty()) {
            return Set.of();
        }
        return source.plainGit()
                .run("rev-list", "--first-parent", "--max-count=" + (RECENT_COMMITS + 1), tip.get())
                .lines()
                .skip(1)
                .reduce((first, last) -> last)
                .map(Set::of)
                .orElse(Set.of());
    }

    /** Of the stacks that hold nothing but what {@code tips} reach, the one with most of those tips, and the newest. */
    private List<PackLayer> bestStackWithin(Set<String> tips) throws IOException {
        List<List<PackLayer>> stacks = PackLayer.stacks(folders());
        Set<String> unreached = source.unreached(
                PackLayerWriter.tipsOf(stacks.stream().flatMap(List::stream).toList()), tips);
        return stacks.stream()
                .filter(stack -> !stack.isEmpty() && Collections.disjoint(unreached, PackLayerWriter.tipsOf(stack)))
                .max(Comparator.<List<PackLayer>>comparingInt(stack ->
                                only(PackLayerWriter.tipsOf(stack), tips).size())
                        .thenComparingLong(stack -> stack.get(stack.size() - 1).made())
                        .thenComparingInt(List::size))
                .orElse(List.of());
    }

    private List<Path> folders() {
        return FileTrees.children(store.root()).stream()
                .filter(folder -> folder.getFileName().toString().startsWith(key))
                .toList();
    }

    private Path folderOf(Set<String> tips, Set<String> checkouts) throws IOException {
        // The patterns of a sparse checkout decide which files a partial clone has fetched.
        String patterns = checkouts.isEmpty()
                ? ""
                : OptionalHostFiles.text(source.worktreeFolder().resolve("info/sparse-checkout"));
        return store.root()
                .resolve(key + "-" + TextListHash.of(List.of(new TreeSet<>(tips), new TreeSet<>(checkouts), patterns)));
    }

    private static List<PackLayer> link(Path folder, Path objects) throws IOException {
        List<PackLayer> stack = PackLayer.stack(folder);
        return link(stack, objects) ? stack : List.of();
    }

    private static boolean link(List<PackLayer> stack, Path objects) throws IOException {
        for (PackLayer layer : stack) {
            if (!layer.linkInto(objects)) {
                return false;
            }
        }
        return true;
    }

    /** A lower layer counts as used later, so that it is dropped after those on it. */
    private static List<PackLayer> markShared(List<PackLayer> stack) throws IOException {
        Instant now = Instant.now();
        for (int index = 0; index < stack.size(); index++) {
            stack.get(index).markShared(now.plusMillis(DEEPEST_OWN - index));
        }
        return stack;
    }

    private static Set<String> only(Set<String> ids, Set<String> allowed) {
        return ids.stream().filter(allowed::contains).collect(Collectors.toSet());
    }
}
