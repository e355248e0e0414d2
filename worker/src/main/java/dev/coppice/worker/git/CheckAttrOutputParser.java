package dev.coppice.worker.git;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the output of {@code git check-attr -z} for one attribute. */
public final class CheckAttrOutputParser {
    private CheckAttrOutputParser() {}

    /** {@code fields} are a path, the attribute and its value, for each path. */
    public static Map<String, String> valuesByPath(List<String> fields) {
        Map<String, String> values = new LinkedHashMap<>();
        for (int at = 0; at + 2 < fields.size(); at += 3) {
            values.put(fields.get(at), fields.get(at + 2));
        }
        return values;
    }
}
