package dev.coppice.orchestrator.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.api.ErrorJson;
import dev.coppice.orchestrator.error.Refusal;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An HTTP response. Header names are in lower case. */
public final class HttpResponse {
    private static final int PIECE_BYTES = 64 << 10;

    private final int status;
    private final Map<String, String> headers;
    private final byte[] body;

    private HttpResponse(int status, Map<String, String> headers, byte[] body) {
        this.status = status;
        this.headers = headers;
        this.body = body;
    }

    /**
     * Fails on a response that was cut short, so that half a patch never passes for a whole one. The body of a success
     * goes to {@code sink}, if there is one, and is not kept.
     */
    static HttpResponse read(InputStream in, @Nullable OutputStream sink) throws IOException {
        String statusLine = line(in);
        if (!statusLine.matches("HTTP/1\\.[01] \\d{3}.*")) {
            throw new IOException("the answer is not HTTP");
        }
        Map<String, String> headers = new HashMap<>();
        for (String line = line(in); !line.isEmpty(); line = line(in)) {
            int colon = line.indexOf(':');
            if (colon > 0) {
                headers.put(
                        line.substring(0, colon).toLowerCase(Locale.ROOT),
                        line.substring(colon + 1).strip());
            }
        }
        int status = Integer.parseInt(statusLine.substring(9, 12));
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        copyBody(in, headers, sink == null || status >= 300 ? body : sink);
        return new HttpResponse(status, headers, body.toByteArray());
    }

    private static void copyBody(InputStream in, Map<String, String> headers, OutputStream out) throws IOException {
        String length = headers.get("content-length");
        if ("chunked".equalsIgnoreCase(headers.get("transfer-encoding"))) {
            for (int size = Integer.parseInt(line(in), 16); size > 0; size = Integer.parseInt(line(in), 16)) {
                copyExactly(in, size, out);
                line(in);
            }
        } else if (length == null) {
            in.transferTo(out);
        } else {
            copyExactly(in, Long.parseLong(length), out);
        }
    }

    private static void copyExactly(InputStream in, long count, OutputStream out) throws IOException {
        for (long left = count; left != 0; ) {
            byte[] piece = in.readNBytes((int) Math.min(left, PIECE_BYTES));
            if (piece.length == 0) {
                throw new EOFException("the answer was cut short");
            }
            out.write(piece);
            left -= piece.length;
        }
    }

    private static String line(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("the connection closed");
            }
            line.append((char) next);
        }
        return line.toString().strip();
    }

    /** This response if it is a success; otherwise throws what the server said. */
    HttpResponse orRefuse() {
        if (status < 300) {
            return this;
        }
        ErrorJson error = headers.getOrDefault("content-type", "").contains("json")
                ? as(ErrorJson.class)
                : new ErrorJson(
                        "the server answered " + status
                                + "; if it is older than this command, run `coppice stop` and try again",
                        null);
        if (error.login() != null) {
            throw Refusal.askingAboutLogin(error.login(), error.error());
        }
        throw status < 500 ? Refusal.badInput(error.error()) : Refusal.unavailable(error.error());
    }

    public String header(String name) {
        return headers.getOrDefault(name, "");
    }

    String text() {
        return new String(body, UTF_8);
    }

    public <T> T as(Class<T> type) {
        return JsonBodies.read(text(), type);
    }
}
