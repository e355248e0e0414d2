package dev.coppice.worker.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.function.Consumer;

/** Cuts a stream of bytes into lines, each with its newline. A line that is too long comes in pieces, however it was read. */
public final class LineSplitter {
    private final int longest;
    private final Consumer<String> consumer;
    private ByteArrayOutputStream pending = new ByteArrayOutputStream();

    public LineSplitter(int longest, Consumer<String> consumer) {
        this.longest = longest;
        this.consumer = consumer;
    }

    public void accept(byte[] bytes) {
        int start = 0;
        int room = longest - pending.size();
        for (int at = 0; at < bytes.length; at++) {
            if (bytes[at] == '\n') {
                if (pending.size() == 0) {
                    consumer.accept(new String(bytes, start, at + 1 - start, UTF_8));
                } else {
                    pending.write(bytes, start, at + 1 - start);
                    finish();
                }
                start = at + 1;
                room = longest;
            } else if (at + 1 - start >= room) {
                pending.write(bytes, start, at + 1 - start);
                flush();
                start = at + 1;
                room = longest - pending.size();
            }
        }
        pending.write(bytes, start, bytes.length - start);
    }

    /** Hands on the unfinished line, up to its last whole character. */
    public void flush() {
        byte[] bytes = pending.toByteArray();
        int whole = wholeCharacters(bytes, bytes.length);
        pending = new ByteArrayOutputStream();
        pending.write(bytes, whole, bytes.length - whole);
        if (whole > 0) {
            consumer.accept(new String(bytes, 0, whole, UTF_8));
        }
    }

    public void finish() {
        if (pending.size() > 0) {
            String line = pending.toString(UTF_8);
            pending = new ByteArrayOutputStream();
            consumer.accept(line);
        }
    }

    /** How many of the first {@code length} bytes remain when a cut UTF-8 character at their end is left off. */
    public static int wholeCharacters(byte[] bytes, int length) {
        for (int back = 1; back <= Math.min(3, length); back++) {
            int lead = bytes[length - back] & 0xFF;
            if (lead >= 0xC0) {
                int needed = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
                return needed > back ? length - back : length;
            }
            if (lead < 0x80) {
                break;
            }
        }
        return length;
    }
}
