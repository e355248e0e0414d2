package dev.coppice.worker.egress;

import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a model's answer as it streams: its usage, an error inside it, and whether it came to its end. */
final class ModelAnswerReader {
    private static final Pattern ENVELOPE = Pattern.compile("^(message|response)\\.");
    private static final Set<String> ERROR_FIELDS = Set.of("error.type", "error.code", "error.message", "error.status");
    /** A field, or a field with its value. */
    private static final Set<String> FIRST = Set.of(
            "type=message_start", "type=response.created", "object=chat.completion.chunk", "candidates[].content.role");

    private static final Set<String> LAST = Set.of(
            "type=message_stop",
            "delta.stop_reason",
            "type=response.completed",
            "type=response.done",
            "type=response.incomplete",
            "type=response.failed",
            "choices[].finish_reason",
            "usage.completion_tokens",
            "candidates[].finishReason");
    private static final Set<String> MARK_FIELDS = Stream.concat(FIRST.stream(), LAST.stream())
            .map(mark -> mark.replaceFirst("=.*", ""))
            .collect(Collectors.toUnmodifiableSet());

    private static final int BYTES_A_TOKEN = 4;
    private static final int ENVELOPE_BYTES = 250;

    private final AnswerCostCounter cost;
    private final SseOrJsonSplitter json =
            new SseOrJsonSplitter(new JsonScanner(ModelAnswerReader::isWanted, this::note), this::endEvent);
    private final JsonObject errorFields = new JsonObject();
    private @Nullable AwsEventStreamDecoder frames;
    private @Nullable String error;
    private long bytes;
    private long events;
    private boolean begun;
    private boolean finished;

    ModelAnswerReader(AnswerCostCounter cost) {
        this.cost = cost;
    }

    void begin(MultiMap headers) {
        frames =
                headers.contains("content-type", AwsEventStreamDecoder.TYPE, true) ? new AwsEventStreamDecoder() : null;
    }

    /** Reports usage at once, so that nothing is lost when the stream is cut. */
    void read(Buffer chunk) {
        Buffer text = frames == null ? chunk : frames.asEvents(chunk);
        bytes += text.length();
        json.read(text.getBytes());
        cost.report();
    }

    /** A whole answer with no usage in it is estimated by size. An event holds about a token, besides its envelope. */
    void end(long requestBytes) {
        if (finished && error == null) {
            cost.estimate(
                    requestBytes / BYTES_A_TOKEN, Math.max(events, (bytes - events * ENVELOPE_BYTES) / BYTES_A_TOKEN));
        }
    }

    /** The JSON of an error event that the stream carried. */
    Optional<String> error() {
        return Optional.ofNullable(error);
    }

    boolean isFinished() {
        return finished;
    }

    /** Whether it began in a known protocol, and lacks that protocol's ending. */
    boolean isUnfinished() {
        return begun && !finished;
    }

    private static boolean isWanted(String path) {
        String field = ENVELOPE.matcher(path).replaceFirst("");
        return AnswerCostCounter.reads(field) || ERROR_FIELDS.contains(field) || MARK_FIELDS.contains(field);
    }

    private void note(String path, String value) {
        String field = ENVELOPE.matcher(path).replaceFirst("");
        begun |= FIRST.contains(field) || FIRST.contains(field + "=" + value);
        finished |= LAST.contains(field) || LAST.contains(field + "=" + value);
        if (AnswerCostCounter.reads(field)) {
            cost.note(field, value);
        } else if (ERROR_FIELDS.contains(field)) {
            errorFields.put(field.substring("error.".length()), value);
        }
    }

    private void endEvent() {
        events++;
        if (!errorFields.isEmpty()) {
            error = JsonObject.of("error", errorFields).encode();
            errorFields.clear();
        }
    }
}
