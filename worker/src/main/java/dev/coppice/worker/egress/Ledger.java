package dev.coppice.worker.egress;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Tokens;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The bills of one turn's model calls, a line of JSON for each change. Only meters write it. */
record Ledger(Path file) {
    /** Stands for what a call was billed beyond its answer's last report. */
    static final ModelUsage UNREPORTED = new ModelUsage(new Tokens(0, 0), 0.0, true);

    private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);
    private static final ObjectMapper JSON = new ObjectMapper();

    /** A call is entered as open before it is sent, and again when it has ended. */
    record Entry(String call, ModelUsage usage, boolean open) {}

    /** {@code settled} is false while any call is open. */
    record Total(ModelUsage usage, boolean settled) {}

    void append(Entry entry) throws IOException {
        // The break comes first, to end a line that a full disk cut short.
        Files.writeString(file, "\n" + JSON.writeValueAsString(entry), CREATE, APPEND);
    }

    /** Tells an earlier server's meter that nobody waits for the open calls any more. */
    void close() throws IOException {
        Files.write(closedMark(), new byte[0]);
    }

    boolean isClosed() {
        return Files.exists(closedMark()) || !Files.exists(file);
    }

    private Path closedMark() {
        return file.resolveSibling(file.getFileName() + ".closed");
    }

    Total total() throws IOException {
        Map<String, Entry> latest = new LinkedHashMap<>();
        for (String line : OptionalHostFiles.text(file).lines().skip(1).toList()) {
            try {
                Entry entry = JSON.readValue(line, Entry.class);
                latest.put(entry.call(), entry);
            } catch (JacksonException e) {
                LOG.debug("{} has a line that was cut short", file, e);
            }
        }
        return new Total(
                latest.values().stream().map(Entry::usage).reduce(ModelUsage.NOTHING, ModelUsage::plus),
                latest.values().stream().noneMatch(Entry::open));
    }
}
