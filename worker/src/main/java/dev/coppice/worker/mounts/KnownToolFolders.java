package dev.coppice.worker.mounts;

import dev.coppice.worker.filesystem.BundledFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The caches, browsers and interpreters that tools keep off the PATH, as {@code tool-folders.toml} lists them. */
public record KnownToolFolders(
        List<Entry> caches,
        List<Entry> programs,
        List<String> choices,
        List<String> system,
        List<String> writable,
        List<String> records) {
    public static final KnownToolFolders KNOWN = BundledFiles.toml(KnownToolFolders.class, "tool-folders.toml");

    private static final String CACHE_HOME = "XDG_CACHE_HOME";
    private static final String DATA_HOME = "XDG_DATA_HOME";

    /** One folder, and the tool's own variable for it. */
    public record Entry(String path, @Nullable String variable) {
        public Path usual(Path home) {
            String inHome = path.startsWith("~/") ? path.substring(2) : path;
            return home.resolve(inHome.replace("{cache}", ".cache").replace("{data}", ".local/share"));
        }

        /** Where the user has it. Only a tool with a variable can be told of another place. */
        public Path in(Path home, Map<String, String> variables) {
            Optional<Path> moved = absolute(variables.get(path.startsWith("{cache}") ? CACHE_HOME : DATA_HOME))
                    .filter(base -> path.startsWith("{"))
                    .map(base -> base.resolve(path.substring(path.indexOf('/') + 1)));
            return variable == null
                    ? usual(home)
                    : absolute(variables.get(variable))
                            .or(() -> moved)
                            .filter(found -> !ToolchainExposer.isPrivate(home, found))
                            .orElse(usual(home));
        }

        private static Optional<Path> absolute(@Nullable String text) {
            return Optional.ofNullable(text)
                    .filter(value -> value.startsWith("/"))
                    .map(value -> Path.of(value).normalize());
        }
    }

    public Stream<Entry> all() {
        return Stream.concat(caches.stream(), programs.stream());
    }

    /** The user's variables that move these folders or choose a program. */
    Stream<String> variables() {
        return Stream.of(
                        Stream.of(CACHE_HOME, DATA_HOME),
                        choices.stream(),
                        all().flatMap(entry -> Stream.ofNullable(entry.variable())))
                .flatMap(names -> names);
    }

    /** Makes each tool's variable name its folder as the sandbox has it, and no folder that it lacks. */
    public void adjust(Map<String, String> variables, Path home, Predicate<Path> isInside) {
        Map<String, String> given = Map.copyOf(variables);
        variables.keySet().removeAll(List.of(CACHE_HOME, DATA_HOME));
        all().forEach(entry -> {
            String name = entry.variable();
            if (name != null && given.getOrDefault(name, "/").startsWith("/")) {
                Path folder = entry.in(home, given);
                variables.compute(
                        name,
                        (same, old) ->
                                !folder.equals(entry.usual(home)) && isInside.test(folder) ? folder.toString() : null);
            }
        });
    }
}
