package dev.coppice.worker.git.mirror;

import dev.coppice.worker.git.CheckoutSettings;
import dev.coppice.worker.git.LfsObjects;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What another machine needs to mirror a repository for one turn.
 *
 * @param parts the repository itself, then its submodules
 * @param files the contents of the files under {@code info/}, by name
 * @param largeFiles the Git LFS objects to fill in
 */
public record MirrorManifest(
        List<Part> parts, CheckoutSettings settings, Map<String, String> files, List<LfsObjects.Pointer> largeFiles) {
    private static final String BY_ID = "refs/coppice/have/";

    /**
     * One object store.
     *
     * @param folder where it belongs in the mirror
     * @param refs what the mirror must have, by name
     * @param symbolic the target of each symbolic ref, by name
     */
    public record Part(
            String folder,
            String objectFormat,
            String shallow,
            Map<String, String> refs,
            Map<String, String> symbolic) {
        /** Those that are given by id. */
        List<String> commits() {
            return refs.keySet().stream()
                    .filter(name -> name.startsWith(BY_ID))
                    .map(name -> name.substring(BY_ID.length()))
                    .toList();
        }

        Map<String, String> namedRefs() {
            Map<String, String> named = new TreeMap<>(refs);
            named.keySet().removeIf(name -> name.startsWith(BY_ID));
            return named;
        }
    }

    /** The name of a commit that is given by id. */
    static String haveRef(String commit) {
        return BY_ID + commit;
    }
}
