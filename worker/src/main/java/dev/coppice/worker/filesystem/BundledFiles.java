package dev.coppice.worker.filesystem;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Text that ships inside a jar. */
public final class BundledFiles {
    private static final Map<String, String> TEXTS = new ConcurrentHashMap<>();

    private BundledFiles() {}

    /** Each is read once, since every turn writes the same scripts. */
    public static String text(Class<?> beside, String name) {
        return TEXTS.computeIfAbsent(beside.getPackageName() + " " + name, key -> read(beside, name));
    }

    private static String read(Class<?> beside, String name) {
        try (InputStream in = requireNonNull(beside.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A TOML file beside the record that it is read into. */
    public static <T> T toml(Class<T> type, String name) {
        try {
            return new TomlMapper().readValue(read(type, name), type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
