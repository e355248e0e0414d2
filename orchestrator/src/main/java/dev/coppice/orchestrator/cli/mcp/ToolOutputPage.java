package dev.coppice.orchestrator.cli.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.output.LineSplitter;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;

/** Keeps one page of a text of any size, so that an answer cannot flood the caller's context or this process. */
final class ToolOutputPage extends OutputStream {
    static final int MOST_BYTES = 20_000;

    private final ByteArrayOutputStream held = new ByteArrayOutputStream();
    private final long offset;
    private long position;

    /** Keeps what is written from byte {@code offset} on. */
    ToolOutputPage(long offset) {
        this(offset, 0);
    }

    /** For a text whose first {@code position} bytes will not be written. */
    ToolOutputPage(long offset, long position) {
        this.offset = offset;
        this.position = position;
    }

    @Override
    public void write(int one) {
        write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int start, int length) {
        int skipped = (int) Math.min(length, Math.max(0, offset - position));
        held.write(bytes, start + skipped, Math.min(length - skipped, MOST_BYTES - held.size()));
        position += length;
    }

    /** Cut between characters. {@code howToGoOn} is a call to which the next offset can be added. */
    String text(String howToGoOn) {
        byte[] bytes = held.toByteArray();
        if (position <= offset + bytes.length) {
            return bytes.length == 0 && offset > 0 ? "There is nothing after this offset." : new String(bytes, UTF_8);
        }
        int length = LineSplitter.wholeCharacters(bytes, bytes.length);
        return new String(bytes, 0, length, UTF_8) + "\n[Cut here. For the rest, call " + howToGoOn + " with offset "
                + (offset + length) + ".]";
    }
}
