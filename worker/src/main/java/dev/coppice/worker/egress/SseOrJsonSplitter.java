package dev.coppice.worker.egress;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Finds the JSON in a model's answer, which is one document or a stream of server-sent events. */
final class SseOrJsonSplitter {
    private static final byte[] DATA = "data:".getBytes(UTF_8);
    private static final byte[] LINE_END = {'\n'};

    private enum State {
        UNDECIDED,
        PLAIN_JSON,
        FIELD_NAME,
        DATA_LINE,
        OTHER_LINE
    }

    private final JsonScanner scanner;
    private final Runnable eventEnded;
    private State state = State.UNDECIDED;
    private int matched;
    private byte previous;

    SseOrJsonSplitter(JsonScanner scanner, Runnable eventEnded) {
        this.scanner = scanner;
        this.eventEnded = eventEnded;
    }

    void read(byte[] bytes) {
        int at = 0;
        while (at < bytes.length) {
            at = switch (state) {
                case UNDECIDED -> decide(bytes, at);
                case PLAIN_JSON -> {
                    scanner.feed(bytes, at, bytes.length);
                    yield bytes.length;
                }
                case FIELD_NAME -> readFieldName(bytes, at);
                case DATA_LINE, OTHER_LINE -> readLine(bytes, at);
            };
        }
    }

    /** By the first character, since some servers stream with no content type. */
    private int decide(byte[] bytes, int at) {
        if (bytes[at] <= ' ') {
            return at + 1;
        }
        state = bytes[at] == '{' || bytes[at] == '[' ? State.PLAIN_JSON : State.FIELD_NAME;
        return at;
    }

    private int readFieldName(byte[] bytes, int at) {
        byte next = bytes[at];
        if (matched == 0 && isLineEnd(next)) {
            if (next != '\n' || previous != '\r') {
                scanner.restart();
                eventEnded.run();
            }
        } else if (next != DATA[matched]) {
            state = State.OTHER_LINE;
            return at;
        } else if (++matched == DATA.length) {
            state = State.DATA_LINE;
        }
        previous = next;
        return at + 1;
    }

    private int readLine(byte[] bytes, int from) {
        int end = from;
        while (end < bytes.length && !isLineEnd(bytes[end])) {
            end++;
        }
        if (state == State.DATA_LINE) {
            scanner.feed(bytes, from, end);
        }
        if (end == bytes.length) {
            return end;
        }
        if (state == State.DATA_LINE) {
            scanner.feed(LINE_END, 0, 1);
        }
        state = State.FIELD_NAME;
        matched = 0;
        previous = bytes[end];
        return end + 1;
    }

    private static boolean isLineEnd(byte character) {
        return character == '\n' || character == '\r';
    }
}
