package dev.coppice.worker.git.checkout;

import dev.coppice.worker.git.CheckoutSettings;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.TreeEntry;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A partial clone fetches files when they are needed, which a sandbox cannot. So they are fetched before, as a checkout would. */
public final class PartialCloneFetcher {
    private PartialCloneFetcher() {}

    /** Says whether the repository now has every file that a checkout of {@code commit} needs. */
    public static boolean complete(SourceRepository source, String commit) throws IOException {
        if (!source.mayBePartial()) {
            return true;
        }
        HostGit git = source.git();
        CheckoutSettings settings = CheckoutSettings.of(git);
        Optional<String> remote = settings.promisor();
        if (remote.isEmpty()) {
            return true;
        }
        try {
            // Listing the tree fetches its folders, where those are absent too.
            List<TreeEntry> entries = TreeEntry.list(git, commit);
            Set<String> absent = git.run("rev-list", "--objects", "--no-walk", "--missing=print", commit)
                    .lines()
                    .filter(line -> line.startsWith("?"))
                    .map(line -> line.substring(1))
                    .collect(Collectors.toSet());
            Set<String> outside = settings.isSparse() && !absent.isEmpty()
                    ? git.entries("ls-files", "-z", "-t").stream()
                            .filter(entry -> entry.startsWith("S "))
                            .map(entry -> entry.substring(2))
                            .collect(Collectors.toSet())
                    : Set.of();
            List<String> wanted = entries.stream()
                    .filter(entry -> absent.contains(entry.id()) && !outside.contains(entry.path()))
                    .map(TreeEntry::id)
                    .toList();
            if (!wanted.isEmpty()) {
                git.feed(
                        wanted,
                        "-c",
                        "fetch.negotiationAlgorithm=noop",
                        "fetch",
                        "--no-tags",
                        "--no-write-fetch-head",
                        "--recurse-submodules=no",
                        "--filter=blob:none",
                        "--stdin",
                        "--",
                        remote.get());
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
