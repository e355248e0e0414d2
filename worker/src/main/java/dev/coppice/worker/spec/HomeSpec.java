package dev.coppice.worker.spec;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What the private home takes from the user's machine. All paths are absolute, and missing ones are passed over.
 *
 * @param hidden never copied and never visible, even inside something that is listed
 * @param omitKeys top-level keys to leave out of copied JSON files, by path relative to the home
 */
public record HomeSpec(
        Path path,
        List<Path> copy,
        List<Path> readOnly,
        List<Path> copyOnWrite,
        List<Path> hidden,
        Map<String, List<String>> omitKeys) {}
