package dev.coppice.worker.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What {@code snapshot.sh} saved. It ran beside the agent's files, so nothing here is taken on trust.
 *
 * @param tree the whole worktree, with what setup made
 * @param aside stashes and other branches that the commit does not reach; the pack has them too
 * @param stranded whether the worktree holds work that is in neither
 */
public record Snapshot(
        String commit, String tree, Path pack, List<String> aside, boolean stranded, List<String> warnings) {
    private static final Pattern OBJECT_ID = Pattern.compile("[0-9a-f]{40}|[0-9a-f]{64}");
    private static final int MOST_WARNINGS = 20;

    public static Snapshot read(Path out) throws IOException {
        Path warnings = out.resolve("warnings");
        return new Snapshot(
                objectId(out.resolve("commit")),
                objectId(out.resolve("tree")),
                regular(out.resolve("pack")),
                start(out.resolve("aside"))
                        .lines()
                        .filter(OBJECT_ID.asMatchPredicate())
                        .distinct()
                        .toList(),
                Files.exists(out.resolve("stranded"), NOFOLLOW_LINKS),
                Files.exists(warnings, NOFOLLOW_LINKS)
                        ? start(warnings)
                                .lines()
                                .distinct()
                                .limit(MOST_WARNINGS)
                                .toList()
                        : List.of());
    }

    public static boolean isObjectId(String text) {
        return OBJECT_ID.matcher(text).matches();
    }

    public static String objectId(Path file) throws IOException {
        String id = start(file).strip();
        if (!OBJECT_ID.matcher(id).matches()) {
            throw new IOException("git gave no valid " + file.getFileName());
        }
        return id;
    }

    private static String start(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(regular(file))) {
            return new String(in.readNBytes(16 * 1024), UTF_8);
        }
    }

    private static Path regular(Path file) throws IOException {
        if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
            throw new IOException("git gave no " + file.getFileName());
        }
        return file;
    }
}
