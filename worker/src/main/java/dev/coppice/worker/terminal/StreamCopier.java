package dev.coppice.worker.terminal;

import dev.coppice.worker.threads.DaemonThreads;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Copies between a sandbox's streams and the user's. */
final class StreamCopier {
    private static final int BUFFER_BYTES = 1 << 16;

    private StreamCopier() {}

    interface Job {
        void run() throws IOException;
    }

    /** Unlike {@link InputStream#transferTo}, it holds nothing back. */
    static void copy(InputStream from, OutputStream to) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int count = from.read(buffer); count >= 0; count = from.read(buffer)) {
            to.write(buffer, 0, count);
            to.flush();
        }
    }

    static Thread start(Job job) {
        return DaemonThreads.start("coppice-console", () -> {
            try {
                job.run();
            } catch (IOException e) {
                // One end has closed. Closing the other tells the command, as any pipe would.
            }
        });
    }
}
