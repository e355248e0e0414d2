package dev.coppice.worker.egress;

import io.vertx.core.buffer.Buffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a request's model, and whether it offers tools, as its body streams past. */
final class ModelRequestReader {
    private static final Pattern MODEL_IN_PATH = Pattern.compile("/models?/([^/]+?)(?::\\w+$|/[\\w-]+$)");

    private final JsonScanner scanner =
            new JsonScanner(path -> path.equals("model") || path.contains("tools[]."), this::note);
    private String model = "";
    private long bytes;
    private boolean offersTools;

    ModelRequestReader(String path) {
        Matcher named = MODEL_IN_PATH.matcher(PercentCoding.decode(path));
        if (named.find()) {
            model = RemoteTextSanitizer.line(named.group(1));
        }
    }

    long bytes() {
        return bytes;
    }

    void read(Buffer chunk) {
        bytes += chunk.length();
        if (model.isEmpty() || !offersTools) {
            scanner.feed(chunk.getBytes(), 0, chunk.length());
        }
    }

    RequestedModelAndTools call() {
        boolean known = offersTools || scanner.isWhole();
        return new RequestedModelAndTools(model, known ? Boolean.valueOf(offersTools) : null);
    }

    private void note(String path, String value) {
        if (!path.equals("model")) {
            offersTools = true;
        } else if (model.isEmpty()) {
            model = RemoteTextSanitizer.line(value);
        }
    }
}
