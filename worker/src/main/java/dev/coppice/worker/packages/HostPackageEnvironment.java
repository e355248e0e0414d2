package dev.coppice.worker.packages;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.process.ProgramFinder;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The user's side of the machine, where settings and tools are looked for.
 *
 * @param root the folder that holds {@code etc} and {@code usr}
 * @param referenced gathers the variables that settings refer to
 */
record HostPackageEnvironment(Path home, Map<String, String> environment, Path root, Set<String> referenced) {
    private static final Logger LOG = LoggerFactory.getLogger(HostPackageEnvironment.class);
    private static final TomlMapper TOML = new TomlMapper();
    private static final int LARGEST_FILE = 1024 * 1024;

    private static final Pattern REFERENCE = Pattern.compile("\\$\\{(?:env\\.)?(\\w+)(?:\\?|:?-([^}]*))?}");

    HostPackageEnvironment(Path home, Map<String, String> environment, Path root) {
        this(home, environment, root, new TreeSet<>());
    }

    /** Fills in <code>${NAME}</code>, as npm, Yarn and Maven each write it. Empty if one is not set. */
    String expand(String text) {
        List<MatchResult> references = REFERENCE.matcher(text).results().toList();
        references.forEach(reference -> referenced.add(reference.group(1)));
        return references.stream()
                        .anyMatch(reference -> reference.group(2) == null
                                && variable(reference.group(1)).isEmpty())
                ? ""
                : REFERENCE
                        .matcher(text)
                        .replaceAll(reference -> Matcher.quoteReplacement(
                                variable(reference.group(1)).orElse(reference.group(2))));
    }

    Path configFolder() {
        return pathVariable("XDG_CONFIG_HOME").orElse(home.resolve(".config"));
    }

    /** A path that a setting names, if it starts at the root or the home. */
    Stream<Path> file(String path) {
        return absolute(path.startsWith("~/") ? home + path.substring(1) : path).stream();
    }

    static JsonNode toml(Path file) {
        String text = text(file);
        try {
            return text.isEmpty() ? MissingNode.getInstance() : TOML.readTree(text);
        } catch (IOException e) {
            skipped(file);
            return MissingNode.getInstance();
        }
    }

    static String toml(JsonNode settings) {
        try {
            return TOML.writeValueAsString(settings);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Optional<String> variable(String... names) {
        return Stream.of(names)
                .map(name -> environment.getOrDefault(name, ""))
                .filter(value -> !value.isBlank())
                .findFirst();
    }

    /** A relative path would lead into a repository, whose files may never widen the sandbox. */
    Optional<Path> pathVariable(String... names) {
        return variable(names).flatMap(HostPackageEnvironment::absolute);
    }

    List<Path> searchPath() {
        return ProgramFinder.folders(variable("PATH").orElse(""));
    }

    Optional<Path> program(String name) {
        return ProgramFinder.find(name, variable("PATH").orElse(""));
    }

    /** The folder above the {@code bin} that really holds a program. */
    Optional<Path> installation(String program) {
        return program(program)
                .flatMap(OptionalHostFiles::realPath)
                .map(Path::getParent)
                .map(Path::getParent);
    }

    /** Empty for a file that is missing or unreadable. */
    static String text(Path file) {
        if (!Files.isRegularFile(file)) {
            return "";
        }
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(LARGEST_FILE), UTF_8).replace("\uFEFF", "");
        } catch (IOException e) {
            skipped(file);
            return "";
        }
    }

    /** Without the parser's own message, which may quote a password. */
    static void skipped(Path file) {
        LOG.warn("Cannot read {}, so its registries are left out. Check its syntax and permissions.", file);
    }

    private static Optional<Path> absolute(String path) {
        try {
            return Optional.of(Path.of(path)).filter(Path::isAbsolute);
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
    }
}
