package dev.coppice.worker.git.template;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes text files into a template's folder. */
record TemplateFolderWriter(Path path) {
    void put(String name, String text) throws IOException {
        Path file = path.resolve(name);
        if (name.contains("/")) {
            Files.createDirectories(file.getParent());
        }
        Files.writeString(file, text);
    }

    void putUnlessEmpty(String name, String text) throws IOException {
        if (!text.isEmpty()) {
            put(name, text);
        }
    }

    static String lines(Stream<String> lines) {
        return lines.map(line -> line + "\n").collect(Collectors.joining());
    }

    /** Each is ended by a zero byte. */
    static String fields(Stream<String> fields) {
        return fields.map(field -> field + "\0").collect(Collectors.joining());
    }
}
