package dev.coppice.orchestrator.submit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import dev.coppice.orchestrator.api.BatchRequest;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.store.IdempotencyKeyTable;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.journal.TextListHash;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/** A client's name for one submission, with a fingerprint of what was submitted. */
record IdempotencyKey(String name, String fingerprint) {
    private static final Pattern FORM = Pattern.compile("[!-~]{1,255}");

    static IdempotencyKey of(String name, TaskRequest request) {
        return ofTree(name, Json.MAPPER.valueToTree(request.withoutEnvironment()));
    }

    static IdempotencyKey of(String name, BatchRequest batch) {
        TaskRequest defaults =
                batch.defaults() == null ? null : batch.defaults().withoutEnvironment();
        return ofTree(name, Json.MAPPER.valueToTree(new BatchRequest(batch.file(), batch.text(), defaults)));
    }

    /** The order of fields does not count, nor one that is left out, so a later version gets the same print. */
    private static IdempotencyKey ofTree(String name, JsonNode request) {
        if (!FORM.matcher(name).matches()) {
            throw Refusal.badInput("an Idempotency-Key has 1 to 255 ASCII characters and no space; use a UUID");
        }
        try {
            MessageDigest digest = TextListHash.sha256();
            Json.MAPPER
                    .writer()
                    .with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
                    .without(JsonNodeFeature.WRITE_NULL_PROPERTIES)
                    .writeValue(new DigestOutputStream(OutputStream.nullOutputStream(), digest), request);
            return new IdempotencyKey(name, HexFormat.of().formatHex(digest.digest()));
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The tasks that this submission has made already, if any. */
    List<Task> earlier(Tables tables) {
        List<IdempotencyKeyTable.Row> rows = tables.submissions().find(name);
        if (rows.stream().anyMatch(row -> !row.fingerprint().equals(fingerprint))) {
            throw Refusal.keyReused("this Idempotency-Key made task "
                    + rows.get(0).task() + " from a different request; use a new key for each request");
        }
        return rows.stream().map(row -> tables.tasks().get(row.task())).toList();
    }

    void remember(Tables tables, long task) {
        tables.submissions().add(name, new IdempotencyKeyTable.Row(task, fingerprint));
    }
}
