package dev.coppice.worker.workspace;

import java.util.List;
import java.util.Map;

/**
 * What another machine needs to mirror a repository for one turn.
 *
 * @param parts the repository itself, then its submodules
 * @param files the contents of the files under {@code info/}, by name
 * @param largeFiles the Git LFS objects to fill in
 */
public record Shipment(
        List<Part> parts, GitSettings settings, Map<String, String> files, List<LargeFiles.Pointer> largeFiles) {
    /**
     * One object store.
     *
     * @param folder where it belongs in the mirror
     * @param refs what the mirror must have, by name
     */
    public record Part(String folder, String objectFormat, String shallow, Map<String, String> refs) {}

    /** Keeps a commit in a mirror. */
    static String haveRef(String commit) {
        return "refs/coppice/have/" + commit;
    }
}
