package dev.coppice.worker.output;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/** Follows a file that another process appends to, and that may not exist yet. */
public final class FileFollower {
    private static final int CHUNK = 128 * 1024;

    private final Path path;
    private long offset;

    public FileFollower(Path path) {
        this.path = path;
    }

    /** The next bytes; none when the file has not grown. */
    public byte[] next() throws IOException {
        long waiting = length() - offset;
        if (waiting <= 0) {
            return new byte[0];
        }
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            byte[] bytes = new byte[(int) Math.min(waiting, CHUNK)];
            file.seek(offset);
            file.readFully(bytes);
            offset += bytes.length;
            return bytes;
        }
    }

    public long length() {
        return StepLogWriter.length(path);
    }
}
