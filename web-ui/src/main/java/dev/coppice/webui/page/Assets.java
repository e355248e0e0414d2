package dev.coppice.webui.page;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** The styles, scripts and images of the pages, all from the class path. */
public final class Assets {
    private static final Pattern NAME = Pattern.compile("[a-z]+\\.(css|js|svg)");
    private static final String FOLDER = "/assets/";
    private static final String OWN = "/dev/coppice/webui/assets/";
    private static final Map<String, String> LIBRARIES = Map.of(
            "htmx.js", "/META-INF/resources/webjars/htmx.org/2.0.8/dist/htmx.min.js",
            "highlight.js", "/META-INF/resources/webjars/highlightjs/11.11.1/highlight.min.js");
    private static final Map<String, String> TYPES =
            Map.of("css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");
    private static final Map<String, Asset> LOADED = new ConcurrentHashMap<>();

    /** {@code version} changes with the text. */
    public record Asset(String contentType, String version, String text) {}

    private Assets() {}

    /** Assets are served to anyone: they hold nothing of the user's, and a browser asks for them without a key. */
    public static boolean isAt(String path) {
        return path.startsWith(FOLDER) && exists(path.substring(FOLDER.length()));
    }

    private static boolean exists(String name) {
        return LOADED.containsKey(name)
                || (NAME.matcher(name).matches() && Assets.class.getResource(resource(name)) != null);
    }

    public static Optional<Asset> find(String name) {
        if (!exists(name)) {
            return Optional.empty();
        }
        return Optional.of(LOADED.computeIfAbsent(name, Assets::load));
    }

    /** An address that changes with the content, so that browsers may keep it for good. For the templates. */
    public static String url(String name) {
        return FOLDER + name + "?v=" + find(name).orElseThrow().version();
    }

    private static String resource(String name) {
        return LIBRARIES.getOrDefault(name, OWN + name);
    }

    private static Asset load(String name) {
        try (InputStream in = Assets.class.getResourceAsStream(resource(name))) {
            byte[] bytes = in.readAllBytes();
            return new Asset(
                    TYPES.get(name.substring(name.indexOf('.') + 1)) + "; charset=utf-8",
                    UUID.nameUUIDFromBytes(bytes).toString().substring(0, 8),
                    new String(bytes, StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
