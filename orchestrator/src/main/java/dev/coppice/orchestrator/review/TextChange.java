package dev.coppice.orchestrator.review;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.eclipse.jgit.diff.EditList;
import org.eclipse.jgit.diff.HistogramDiff;
import org.eclipse.jgit.diff.RawText;
import org.eclipse.jgit.diff.RawTextComparator;
import org.eclipse.jgit.lib.ObjectLoader;

/** Both sides of a text file, and the edits between them. */
record TextChange(RawText before, RawText after, EditList edits) {
    /** Larger files are never held in memory. */
    static final int LARGEST_BYTES = 8 << 20;

    private static final int SNIFFED_BYTES = 8000;

    static boolean fits(ObjectLoader before, ObjectLoader after) {
        return Math.max(before.getSize(), after.getSize()) <= LARGEST_BYTES;
    }

    /** Empty when a side is binary or does not fit. */
    static Optional<TextChange> of(ObjectLoader before, ObjectLoader after) throws IOException {
        if (!fits(before, after)) {
            return Optional.empty();
        }
        byte[] oldBytes = before.getCachedBytes(LARGEST_BYTES);
        byte[] newBytes = after.getCachedBytes(LARGEST_BYTES);
        if (isBinary(oldBytes) || isBinary(newBytes)) {
            return Optional.empty();
        }
        RawText oldText = new RawText(oldBytes);
        RawText newText = new RawText(newBytes);
        EditList edits = new HistogramDiff().diff(RawTextComparator.DEFAULT, oldText, newText);
        return Optional.of(new TextChange(oldText, newText, edits));
    }

    /** Reads only the start, so it suits a file of any size. */
    static boolean isBinary(ObjectLoader content) throws IOException {
        try (InputStream in = content.openStream()) {
            return isBinary(in.readNBytes(SNIFFED_BYTES));
        }
    }

    /** Git's rule. JGit's own also calls a lone carriage return binary, which would hide a script from review. */
    private static boolean isBinary(byte[] content) {
        for (int i = 0; i < Math.min(content.length, SNIFFED_BYTES); i++) {
            if (content[i] == 0) {
                return true;
            }
        }
        return false;
    }
}
