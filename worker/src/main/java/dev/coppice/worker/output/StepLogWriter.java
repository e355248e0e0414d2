package dev.coppice.worker.output;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/** One step's part of a log. Opening it at the same offset again replaces that part, so a replay repeats nothing. */
public final class StepLogWriter implements Closeable {
    private final RandomAccessFile file;

    public StepLogWriter(Path path, long offset) throws IOException {
        file = new RandomAccessFile(path.toFile(), "rw");
        file.setLength(Math.min(offset, file.length()));
        file.seek(file.length());
    }

    public static long length(Path path) {
        return path.toFile().length();
    }

    public void write(byte[] bytes) throws IOException {
        file.write(bytes);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
