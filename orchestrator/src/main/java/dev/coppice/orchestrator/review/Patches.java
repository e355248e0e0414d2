package dev.coppice.orchestrator.review;

import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.DeflaterOutputStream;
import org.eclipse.jgit.diff.DiffEntry;
import org.eclipse.jgit.diff.DiffEntry.ChangeType;
import org.eclipse.jgit.diff.DiffEntry.Side;
import org.eclipse.jgit.diff.DiffFormatter;
import org.eclipse.jgit.lib.ObjectLoader;
import org.eclipse.jgit.util.io.BinaryHunkOutputStream;

/** Writes patches that {@code git apply} takes. The headers are ours because JGit's leave binary content out. */
public final class Patches {
    private Patches() {}

    /** Leaves {@code out} open. Refuses before the first byte when the repository or a commit is gone. */
    public static void write(Path repo, String fromCommit, String toCommit, OutputStream out) throws IOException {
        try (GitObjects objects = GitObjects.in(repo)) {
            OutputStream buffered = new BufferedOutputStream(out);
            for (DiffEntry entry : objects.entries(fromCommit, toCommit)) {
                print(buffered, header(entry));
                if (!entry.getOldId().equals(entry.getNewId())) {
                    writeContent(objects, entry, buffered);
                }
            }
            buffered.flush();
        }
    }

    private static String header(DiffEntry entry) {
        ChangeType type = entry.getChangeType();
        String from = type == ChangeType.ADD ? entry.getNewPath() : entry.getOldPath();
        String to = type == ChangeType.DELETE ? entry.getOldPath() : entry.getNewPath();
        String header =
                "diff --git " + FileNames.quote("a/" + from) + " " + FileNames.quote("b/" + to) + "\n" + modes(entry);
        if (type == ChangeType.RENAME || type == ChangeType.COPY) {
            String verb = type == ChangeType.RENAME ? "rename" : "copy";
            header += "similarity index " + entry.getScore() + "%\n";
            header += verb + " from " + FileNames.quote(from) + "\n" + verb + " to " + FileNames.quote(to) + "\n";
        }
        return header;
    }

    private static String modes(DiffEntry entry) {
        return switch (entry.getChangeType()) {
            case ADD -> "new file mode " + entry.getNewMode() + "\n";
            case DELETE -> "deleted file mode " + entry.getOldMode() + "\n";
            case MODIFY, RENAME, COPY ->
                sameMode(entry) ? "" : "old mode " + entry.getOldMode() + "\nnew mode " + entry.getNewMode() + "\n";
        };
    }

    private static boolean sameMode(DiffEntry entry) {
        return entry.getOldMode().getBits() == entry.getNewMode().getBits();
    }

    private static void writeContent(GitObjects objects, DiffEntry entry, OutputStream out) throws IOException {
        String mode = sameMode(entry) ? " " + entry.getNewMode() : "";
        print(out, "index " + entry.getOldId().name() + ".." + entry.getNewId().name() + mode + "\n");
        ObjectLoader before = objects.content(entry, Side.OLD);
        ObjectLoader after = objects.content(entry, Side.NEW);
        Optional<TextChange> text = TextChange.of(before, after);
        if (text.isEmpty()) {
            print(out, "GIT binary patch\n");
            writeLiteral(after, out);
            writeLiteral(before, out);
        } else if (!text.get().edits().isEmpty()) {
            print(out, "--- " + label("a/", entry.getOldPath()) + "\n+++ " + label("b/", entry.getNewPath()) + "\n");
            try (DiffFormatter hunks = new DiffFormatter(out)) {
                hunks.format(text.get().edits(), text.get().before(), text.get().after());
            }
        }
    }

    private static void writeLiteral(ObjectLoader content, OutputStream out) throws IOException {
        print(out, "literal " + content.getSize() + "\n");
        try (OutputStream literal = new DeflaterOutputStream(new BinaryHunkOutputStream(new KeptOpen(out)))) {
            content.copyTo(literal);
        }
        print(out, "\n");
    }

    /** A tab marks the end of a name that has spaces. */
    private static String label(String prefix, String path) {
        return path.equals(DiffEntry.DEV_NULL)
                ? path
                : FileNames.quote(prefix + path) + (path.contains(" ") ? "\t" : "");
    }

    private static void print(OutputStream out, String text) throws IOException {
        out.write(text.getBytes(StandardCharsets.UTF_8));
    }

    private static final class KeptOpen extends FilterOutputStream {
        KeptOpen(OutputStream out) {
            super(out);
        }

        @Override
        public void close() {}
    }
}
