package dev.coppice.orchestrator.agents;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.text.TextFiles;
import dev.coppice.worker.spec.AmountFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One of an agent's own settings files, parsed. Its tree is changed in place on its way into the sandbox.
 *
 * @param pluginRoot the folder of the plugin that it belongs to
 */
record AgentSettingsFile(
        Path path, Scope scope, ObjectNode tree, @Nullable Path pluginRoot) {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();
    private static final ObjectMapper TOML = new TomlMapper();
    private static final long LARGEST = 64L << 20;

    /** The CLIs add up the lists under these keys, and replace all others. */
    private static final Set<String> ADDED_UP =
            Set.of("hooks", "permissions", "instructions", "plugin", "modelConfigs", "mcp");

    enum Scope {
        USER,
        MANAGED,
        PLUGIN,
        /** In the checkout, and not tracked: the user's own. */
        LOCAL,
        /** Tracked, so anyone may have written it. It chooses no account, and brings in nothing from the home. */
        PROJECT
    }

    /** Empty if there is no such file. Refuses a broken one of the user's, whose keys could not be kept out. */
    static Optional<AgentSettingsFile> read(Path path, Scope scope, @Nullable Path pluginRoot) {
        if (!Files.isRegularFile(path)) {
            return Optional.empty();
        }
        try {
            if (Files.size(path) > LARGEST) {
                throw Refusal.badInput(path + " is larger than " + AmountFormat.size(LARGEST) + "; make it smaller");
            }
            return Optional.of(new AgentSettingsFile(
                    path, scope, parse(TextFiles.decode(Files.readAllBytes(path), path.toString()), path), pluginRoot));
        } catch (IOException e) {
            throw Refusal.badInput("cannot read " + path + "; check its permissions");
        }
    }

    /** A file that only tells Coppice something, such as a catalog. */
    static ObjectNode treeOf(Path path) {
        return read(path, Scope.USER, null).map(AgentSettingsFile::tree).orElseGet(AgentSettingsFile::object);
    }

    /** For a login file, which its CLI may be writing at this moment. */
    static ObjectNode treeOrEmpty(Path path) {
        try {
            return treeOf(path);
        } catch (Refusal beingWritten) {
            return object();
        }
    }

    /** The texts of a setting that is one text or a list of them. */
    static Stream<String> texts(JsonNode value) {
        return (value.isTextual() ? Stream.of(value) : value.valueStream()).map(JsonNode::asText);
    }

    static ObjectNode object() {
        return JSON.createObjectNode();
    }

    static ObjectNode json(String text) {
        return parse(text, Path.of("the agent's settings in config.yaml"));
    }

    /** The parser's own message may quote a key. */
    static ObjectNode parse(String text, Path name) {
        String where = "";
        try {
            JsonNode tree = text.isBlank() ? object() : mapper(name).readTree(text);
            if (tree instanceof ObjectNode settings) {
                return settings;
            }
            if (tree.isMissingNode()) {
                return object();
            }
        } catch (JsonProcessingException e) {
            where = e.getLocation() == null ? "" : ", line " + e.getLocation().getLineNr();
        }
        throw Refusal.badInput(
                name + where + ": this is not " + (mapper(name).equals(TOML) ? "valid TOML" : "a valid JSON object")
                        + ", so the agent's set-up cannot be read; correct it");
    }

    /** In the format that {@code path} calls for. */
    static String text(Path path, ObjectNode tree) {
        try {
            return mapper(path).writerWithDefaultPrettyPrinter().writeValueAsString(tree) + "\n";
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ObjectMapper mapper(Path path) {
        return path.toString().endsWith(".toml") ? TOML : JSON;
    }

    static void merge(ObjectNode into, JsonNode over) {
        over.properties()
                .forEach(entry -> merge(into, entry.getKey(), entry.getValue(), ADDED_UP.contains(entry.getKey())));
    }

    private static void merge(ObjectNode into, String key, JsonNode value, boolean addLists) {
        if (into.get(key) instanceof ObjectNode old && value.isObject()) {
            value.properties()
                    .forEach(entry -> merge(
                            old,
                            entry.getKey(),
                            entry.getValue(),
                            addLists && !entry.getKey().equals("command")));
        } else if (addLists && into.get(key) instanceof ArrayNode old && value.isArray()) {
            value.forEach(item -> old.add(item.<JsonNode>deepCopy()));
        } else {
            into.set(key, value.deepCopy());
        }
    }

    boolean isOwn() {
        return scope != Scope.PROJECT;
    }

    boolean isNamed(String name) {
        return path.endsWith(name);
    }

    /** Says whether there was anything at the pointer. */
    boolean remove(String pointer) {
        JsonPointer at = JsonPointer.compile(pointer);
        return tree.at(at.head()) instanceof ObjectNode parent
                && parent.remove(at.last().getMatchingProperty()) != null;
    }

    @Override
    public String toString() {
        return path.toString();
    }
}
