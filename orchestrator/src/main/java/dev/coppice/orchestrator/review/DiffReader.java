package dev.coppice.orchestrator.review;

import dev.coppice.orchestrator.api.ComparisonJson.Flag;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.git.GitDiff;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Reads a diff piece by piece, so that the cost follows what is shown and not the size of the change. Every call blocks. */
public final class DiffReader {
    private static final int CACHED_DIFFS = 128;
    private static final int CACHED_FILES = 50_000;

    private final Supplier<Map<String, String>> environment;

    /** Commits never change, so these never go stale. The least recently used comes first. */
    private final Map<CommitRange, ChangedFiles> cache =
            Collections.synchronizedMap(new LinkedHashMap<>(16, 0.75f, true));

    /** Some of a diff's files, and how many it has in all. */
    public record Listing(int total, List<ChangedFile> files) {}

    @FunctionalInterface
    private interface Query<T> {
        T read(ChangedFiles files) throws IOException;
    }

    public DiffReader(Supplier<Map<String, String>> environment) {
        this.environment = environment;
    }

    public Listing files(CommitRange range, int skip, int limit) throws IOException {
        return read(
                range,
                files -> new Listing(
                        files.count(),
                        files.describe(IntStream.range(skip, files.count())
                                .limit(limit)
                                .boxed()
                                .toList())));
    }

    /** The lines of the file with this {@link ChangedFile#number}; none if it is not text. */
    public FileDiffHunks hunks(CommitRange range, int number) throws IOException {
        return read(range, files -> {
            if (number < 0 || number >= files.count()) {
                throw Refusal.notFound("this diff has no file " + number + "; open it again from its task");
            }
            return files.hunks(number);
        });
    }

    /** Writes a patch that {@code git apply} takes, and leaves {@code out} open. */
    public void writePatch(CommitRange range, OutputStream out) throws IOException {
        read(range, files -> {
            files.writePatch(out);
            return out;
        });
    }

    public List<Flag> flags(CommitRange range) throws IOException {
        return read(range, ChangedFiles::flags);
    }

    ChangedFiles changedFiles(CommitRange range) throws IOException {
        return read(range, files -> files);
    }

    private void addToCache(CommitRange range, ChangedFiles files) {
        synchronized (cache) {
            cache.put(range, files);
            while (cache.size() > CACHED_DIFFS
                    || (cache.size() > 1
                            && cache.values().stream()
                                            .mapToInt(ChangedFiles::count)
                                            .sum()
                                    > CACHED_FILES)) {
                cache.remove(cache.keySet().iterator().next());
            }
        }
    }

    private <T> T read(CommitRange range, Query<T> query) throws IOException {
        RepositoryPresenceCheck.requireCommitId(range.fromCommit());
        RepositoryPresenceCheck.requireCommitId(range.toCommit());
        RepositoryPresenceCheck repository = RepositoryPresenceCheck.at(range.repo(), environment.get());
        try {
            ChangedFiles files = cache.get(range);
            if (files == null) {
                files = new ChangedFiles(GitDiff.between(repository.git(), range.fromCommit(), range.toCommit()));
                addToCache(range, files);
            }
            return query.read(files);
        } catch (IOException e) {
            // The repository's objects may be in another folder by the next call.
            cache.remove(range);
            repository.requireCommit(range.fromCommit());
            repository.requireCommit(range.toCommit());
            throw new IOException(
                    "cannot read this diff in " + range.repo() + " (" + e.getMessage()
                            + "); if objects are missing, fetch them or run git fsck",
                    e);
        }
    }
}
