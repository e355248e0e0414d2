package dev.coppice.worker.egress;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns Bedrock's binary frames into the server-sent events that {@link AnswerCostCounter} reads. */
final class AwsEventStreamDecoder {
    static final String TYPE = "application/vnd.amazon.eventstream";

    /** Two lengths and a checksum come before a frame's headers, and a checksum after its payload. */
    private static final int PRELUDE = 12;

    private static final int TRAILER = 4;
    private static final int LARGEST_FRAME = 16 << 20;

    /** A model's own event, wrapped in Base64. */
    private static final Pattern WRAPPED =
            Pattern.compile("\"bytes\"\\s*:\\s*\"((?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2,3}={1,2})?)\"");

    private Buffer pending = Buffer.buffer();
    private boolean broken;

    /** The events that this chunk completes. After a frame that makes no sense there are none. */
    Buffer asEvents(Buffer chunk) {
        Buffer events = Buffer.buffer();
        pending = broken ? pending : pending.appendBuffer(chunk);
        while (!broken && pending.length() >= PRELUDE) {
            int length = pending.getInt(0);
            int headers = pending.getInt(4);
            broken = length > LARGEST_FRAME || headers < 0 || headers > length - PRELUDE - TRAILER;
            if (broken || pending.length() < length) {
                break;
            }
            String payload = pending.getString(PRELUDE + headers, length - TRAILER);
            Matcher wrapped = WRAPPED.matcher(payload);
            String event = wrapped.find()
                    ? new String(Base64.getMimeDecoder().decode(wrapped.group(1).replace("=", "")), UTF_8)
                    : payload;
            events.appendString("data: " + event.replace('\n', ' ') + "\n\n");
            pending = pending.getBuffer(length, pending.length());
        }
        return events;
    }
}
