package dev.coppice.worker.git.snapshot;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Set;

/** Tells a Jupyter notebook from which nbstripout, with its default settings, would have nothing to take. */
final class StrippedNotebookCheck {
    private static final int LARGEST = 8 << 20;
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private StrippedNotebookCheck() {}

    static boolean isStripped(InputStream content) throws IOException {
        byte[] start = content.readNBytes(LARGEST);
        try {
            return content.transferTo(OutputStream.nullOutputStream()) == 0 && isStripped(JSON.readTree(start));
        } catch (JacksonException notANotebook) {
            return false;
        }
    }

    private static boolean isStripped(JsonNode notebook) {
        return notebook.path("cells").isArray()
                && hasOnly(notebook, "cells", "metadata", "nbformat", "nbformat_minor")
                && hasOnly(notebook.path("metadata"), "kernelspec", "language_info")
                && notebook.path("cells")
                        .valueStream()
                        .allMatch(cell -> cell.path("outputs").isEmpty()
                                && !cell.hasNonNull("execution_count")
                                && hasOnly(cell.path("metadata"), "tags"));
    }

    private static boolean hasOnly(JsonNode object, String... names) {
        return object.properties().stream().allMatch(field -> Set.of(names).contains(field.getKey()));
    }
}
