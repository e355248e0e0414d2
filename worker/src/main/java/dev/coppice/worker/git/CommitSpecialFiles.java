package dev.coppice.worker.git;

import dev.coppice.worker.mounts.CredentialFiles;
import dev.coppice.worker.threads.SingleFlight;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What one walk over a commit's tree tells. A commit never changes, so the last few are remembered.
 *
 * @param gitlinks the commit of each submodule, by path
 * @param namedLikeSecrets the blob of each file that is named like a credential file, by path
 * @param attributes the blob of each {@code .gitattributes}, by path
 * @param filters those that its attributes name, such as {@code lfs}
 * @param pointers to Git LFS objects
 */
public record CommitSpecialFiles(
        int files,
        Map<String, String> gitlinks,
        Map<String, String> namedLikeSecrets,
        Map<String, String> attributes,
        Set<String> filters,
        List<LfsObjects.Pointer> pointers) {
    private static final int REMEMBERED = 16;
    /** In the order of use, so that a stream of results does not push out their base. */
    private static final Map<String, CommitSpecialFiles> RECENT =
            Collections.synchronizedMap(new LinkedHashMap<>(REMEMBERED, 0.75f, true) {
                @Override
                protected boolean removeEldestEntry(Map.Entry<String, CommitSpecialFiles> eldest) {
                    return size() > REMEMBERED;
                }
            });

    private static final SingleFlight<String, CommitSpecialFiles> READING = new SingleFlight<>();
    private static final Pattern FILTER = Pattern.compile("(?m)^[^#\\n].*[ \\t]filter=(\\S+)");

    public static CommitSpecialFiles of(HostGit git, String commit) throws IOException {
        CommitSpecialFiles known = RECENT.get(commit);
        return known != null ? known : READING.join(commit, () -> remember(commit, read(git, commit)));
    }

    /** The same, but with no walk if {@code near} is remembered and differs in ordinary files alone, as a result's base does. */
    public static CommitSpecialFiles of(HostGit git, String commit, String near) throws IOException {
        CommitSpecialFiles other = RECENT.get(near);
        if (other == null || RECENT.containsKey(commit) || other.filters().contains("lfs")) {
            return of(git, commit);
        }
        // What is remembered may come from another clone, so this one may lack that commit.
        Optional<String> diff =
                git.offline().ask("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", near, commit);
        if (diff.isEmpty()) {
            return of(git, commit);
        }
        String[] fields = diff.get().split("\0", -1);
        int files = other.files();
        for (int index = 0; index + 1 < fields.length; index += 2) {
            String change = fields[index];
            String name = fields[index + 1].substring(fields[index + 1].lastIndexOf('/') + 1);
            if (change.contains("160000 ") || name.equals(".gitattributes") || CredentialFiles.isNamedLikeOne(name)) {
                return of(git, commit);
            }
            files += change.endsWith("A") ? 1 : change.endsWith("D") ? -1 : 0;
        }
        return remember(
                commit,
                new CommitSpecialFiles(
                        files,
                        other.gitlinks(),
                        other.namedLikeSecrets(),
                        other.attributes(),
                        other.filters(),
                        List.of()));
    }

    private static CommitSpecialFiles remember(String commit, CommitSpecialFiles facts) {
        RECENT.put(commit, facts);
        return facts;
    }

    private static CommitSpecialFiles read(HostGit git, String commit) throws IOException {
        Map<String, String> gitlinks = new TreeMap<>();
        Map<String, String> namedLikeSecrets = new TreeMap<>();
        Map<String, String> attributes = new TreeMap<>();
        List<TreeEntry> entries = TreeEntry.list(git, commit);
        for (TreeEntry entry : entries) {
            String name = entry.name();
            if (entry.isGitlink()) {
                gitlinks.put(entry.path(), entry.id());
            } else if (name.equals(".gitattributes")) {
                attributes.put(entry.path(), entry.id());
            }
            if (CredentialFiles.isNamedLikeOne(name)) {
                namedLikeSecrets.put(entry.path(), entry.id());
            }
        }
        Set<String> filters = attributes.isEmpty()
                ? Set.of()
                : filtersIn(git.offline().feed(List.copyOf(attributes.values()), "cat-file", "--batch"));
        List<LfsObjects.Pointer> pointers = filters.contains("lfs")
                ? LfsObjects.pointersAmong(
                        git, entries.stream().map(TreeEntry::id).toList())
                : List.of();
        return new CommitSpecialFiles(entries.size(), gitlinks, namedLikeSecrets, attributes, filters, pointers);
    }

    public static Set<String> filtersIn(String attributes) {
        return FILTER.matcher(attributes)
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
