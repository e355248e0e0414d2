package dev.coppice.orchestrator.config.yaml;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.config.value.InvalidValue;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.text.TextFiles;
import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * A YAML or JSON file that a user wrote, as a tree that remembers its lines. Every scalar stays text until it is
 * bound, so that {@code no} and {@code 1.10} mean what they say. Every error is a {@link Refusal} with file and line.
 */
public final class YamlFile {
    public static final int LARGEST_BYTES = 3 << 20;

    private static final Pattern COMMENT_WITHOUT_SPACE = Pattern.compile(" #[^\\s#]");
    private static final Pattern ISSUE_NUMBER = Pattern.compile(" +#\\d");
    private static final Pattern OWN_TAG = Pattern.compile("!(?!!)");
    private static final Pattern NO_BREAK_AS_SYNTAX = Pattern.compile("(?m)^[ -]*+(?:[\\w-]++:)?\u00A0");
    private static final Pattern COMMAND_KEY =
            Pattern.compile("/(?:setup|setupInputs|check|run|ready|metric|command)(?:/\\d+)?$");
    private static final int DEEPEST = 50;
    private static final String NO_BREAK =
            "there is a no-break space, as in text from a web page; replace it with an ordinary one";
    private static final String CUT_AT_HASH =
            "YAML drops all from the # on; put the text in quotes, or a space after the # of a comment";

    private final String name;
    private final Map<String, Integer> lines = new HashMap<>();
    private final Map<String, Mark> plainEnds = new HashMap<>();
    // One char for each code point, which is how the parser counts.
    private final String textByCodePoint;
    private final JsonNode tree;
    private long pathCharacters;

    public YamlFile(String name, String text) {
        this.name = name;
        textByCodePoint = text.replaceAll("[\\x{10000}-\\x{10FFFF}]", "_");
        LoaderOptions options = new LoaderOptions();
        options.setMergeOnCompose(true);
        options.setNestingDepthLimit(DEEPEST);
        options.setMaxAliasesForCollections(BoundedYamlParser.MOST_NODES);
        BoundedYamlParser parser = new BoundedYamlParser(name, text, options);
        try {
            Node root = new Composer(parser, new Resolver(), options).getSingleNode();
            JsonNode converted =
                    root == null ? JsonNodeFactory.instance.nullNode() : convert(root, JsonPointer.empty(), 0);
            tree = converted.isNull() ? JsonNodeFactory.instance.objectNode() : converted;
        } catch (MarkedYAMLException e) {
            throw syntaxError(e, text);
        } catch (ReaderException e) {
            throw refusalAt(
                    text,
                    text.indexOf(e.getCodePoint()),
                    "there is a control character (U+%04X), as in text from a terminal; remove it"
                            .formatted(e.getCodePoint()));
        } catch (NumberFormatException e) {
            throw parser.refusalHere("a backslash in double quotes begins no valid escape; use single quotes");
        } catch (YAMLException e) {
            throw parser.refusalHere(e.getMessage() + "; make it plain YAML");
        }
    }

    private Refusal syntaxError(MarkedYAMLException error, String text) {
        // An editor shows a no-break space like any other, so the parser's message would not help.
        Matcher noBreak = NO_BREAK_AS_SYNTAX.matcher(text);
        if (noBreak.find()) {
            return refusalAt(text, noBreak.start(), NO_BREAK);
        }
        Mark context = error.getContextMark();
        return Refusal.badInput(name + ", line " + (error.getProblemMark().getLine() + 1) + ": " + error.getProblem()
                + (context == null ? "" : " (" + error.getContext() + " from line " + (context.getLine() + 1) + ")")
                + "; check the indentation, brackets and quotes there, and put text with a colon in quotes");
    }

    private Refusal refusalAt(String text, int index, String message) {
        return Refusal.badInput(
                name + ", line " + text.substring(0, index + 1).lines().count() + ": " + message);
    }

    /** A missing file reads as an empty one. */
    public static YamlFile read(Path file) {
        return new YamlFile(file.toString(), textOf(file));
    }

    public static String textOf(Path file) {
        if (!Files.exists(file)) {
            if (Files.isSymbolicLink(file)) {
                throw Refusal.badInput(file + " is a link to a file that is missing; repair or remove the link");
            }
            Path misnamed = Path.of(file.toString().replaceFirst("\\.yaml$", ".yml"));
            if (Files.exists(misnamed)) {
                throw Refusal.badInput(misnamed + " would not be read; rename it to " + file.getFileName());
            }
            return "";
        }
        if (!Files.isRegularFile(file) || file.toFile().length() > LARGEST_BYTES) {
            throw Refusal.badInput(file + " is not a regular file of at most 3 MiB; replace it");
        }
        try {
            return TextFiles.decode(Files.readAllBytes(file), file.toString());
        } catch (IOException e) {
            throw Refusal.badInput("cannot read " + file + "; check its permissions");
        }
    }

    /** A file of the {@code templates} module, if there is one by that path. */
    public static Optional<YamlFile> builtIn(String path) {
        String resource = "/dev/coppice/templates/" + path;
        return Optional.ofNullable(YamlFile.class.getResource(resource))
                .map(found -> new YamlFile("the built-in " + path, BundledFiles.text(YamlFile.class, resource)));
    }

    public JsonNode tree() {
        return tree;
    }

    public <T> T as(Class<T> type) {
        return bind(tree, JsonPointer.empty(), type);
    }

    /** Binds a tree that stands at {@code where} in this file, or that has that part merged into it. */
    public <T> T bind(JsonNode node, JsonPointer where, Class<T> type) {
        try {
            return YamlBinding.MAPPER.treeToValue(node, type);
        } catch (JsonMappingException e) {
            JsonPointer at = where;
            for (JsonMappingException.Reference step : e.getPath()) {
                at = step.getFieldName() == null
                        ? at.appendIndex(Math.max(0, step.getIndex()))
                        : at.appendProperty(keyAsWritten(
                                at,
                                step.getFrom() instanceof Class<?> from ? from : Object.class,
                                step.getFieldName()));
            }
            if (e.getCause() instanceof InvalidValue invalid) {
                Class<?> owner = e instanceof ValueInstantiationException failure
                        ? failure.getType().getRawClass()
                        : Object.class;
                JsonPointer key = at.appendProperty(keyAsWritten(at, owner, invalid.key()));
                throw Refusal.badInput(
                        name + ", line " + line(key) + ": " + dotted(key) + TerminalText.plain(invalid.problem()));
            }
            throw refusal(at, YamlBinding.explain(e));
        } catch (JsonProcessingException e) {
            throw refusal(where, e.getOriginalMessage());
        }
    }

    /** Jackson names a field by its own name, also where the user wrote an alias. */
    private String keyAsWritten(JsonPointer parent, Class<?> owner, String field) {
        return YamlBinding.aliases(owner, field)
                .filter(tree.at(parent)::has)
                .findFirst()
                .orElse(field);
    }

    public Refusal refusal(JsonPointer at, String message) {
        return refusal(at, line(at), message);
    }

    /** Runs a check of a top-level key's value, and adds the key's place to its refusal. */
    public void check(String key, Runnable check) {
        try {
            check.run();
        } catch (Refusal refused) {
            throw refusal(JsonPointer.empty().appendProperty(key), String.valueOf(refused.getMessage()));
        }
    }

    private Refusal refusal(JsonPointer at, int line, String message) {
        String key = dotted(at);
        return Refusal.badInput(
                name + ", line " + line + ": " + (key.isEmpty() ? "" : key + ": ") + TerminalText.plain(message));
    }

    private static String dotted(JsonPointer at) {
        return at.toString()
                .replaceAll("/\\d+(?=/|$)", "")
                .replaceFirst("^/", "")
                .replace('/', '.')
                .replace("~1", "/")
                .replace("~0", "~");
    }

    /** A no-break space is no separator to YAML or a shell, so it would change a value silently. Prose may have one. */
    private void requireOrdinarySpaces(JsonPointer at, ScalarNode scalar) {
        String value = scalar.getValue();
        if (value.contains("\u00A0")
                && (COMMAND_KEY.matcher(at.toString()).find()
                        || (scalar.isPlain()
                                && NO_BREAK_AS_SYNTAX.matcher(value).lookingAt()))) {
            throw refusal(at, NO_BREAK);
        }
    }

    /** To YAML, {@code Fix issue #12} is "Fix issue" and a comment, which its writer hardly meant. */
    public void requireNoCutAtHash(JsonPointer at) {
        Mark end = plainEnds.get(at.toString());
        if (end != null && matchesAt(end, COMMENT_WITHOUT_SPACE)) {
            throw refusal(at, end.getLine() + 1, CUT_AT_HASH);
        }
    }

    private boolean matchesAt(Mark mark, Pattern pattern) {
        return pattern.matcher(textByCodePoint)
                .region(mark.getIndex(), textByCodePoint.length())
                .lookingAt();
    }

    public int line(JsonPointer at) {
        return Stream.iterate(at, Objects::nonNull, JsonPointer::head)
                .flatMap(pointer -> Stream.ofNullable(lines.get(pointer.toString())))
                .findFirst()
                .orElse(1);
    }

    private JsonNode convert(Node node, JsonPointer at, int depth) {
        // Aliases can nest deeper than the text does, and each node's line is kept under the path of keys to it.
        pathCharacters += at.toString().length();
        if (depth > DEEPEST || pathCharacters > BoundedYamlParser.MOST_CHARACTERS) {
            throw Refusal.badInput(name + ", line " + (node.getStartMark().getLine() + 1)
                    + ": its keys are too long, or its aliases nest too deep; flatten it");
        }
        lines.putIfAbsent(at.toString(), node.getStartMark().getLine() + 1);
        // `check: ! grep -r debugger` would mean its opposite, and `!secret name` the name itself.
        if (matchesAt(node.getStartMark(), OWN_TAG)) {
            throw refusal(at, "YAML takes a leading ! for a tag, and Coppice has none; put the text in quotes");
        }
        if (node instanceof ScalarNode scalar) {
            requireOrdinarySpaces(at, scalar);
            if (scalar.isPlain()) {
                plainEnds.put(at.toString(), scalar.getEndMark());
            }
            return Tag.NULL.equals(scalar.getTag())
                    ? JsonNodeFactory.instance.nullNode()
                    : JsonNodeFactory.instance.textNode(scalar.getValue());
        }
        if (node instanceof SequenceNode sequence) {
            ArrayNode array = JsonNodeFactory.instance.arrayNode();
            for (Node item : sequence.getValue()) {
                // An empty row of a list says nothing.
                if (!Tag.NULL.equals(item.getTag())) {
                    array.add(convert(item, at.appendIndex(array.size()), depth + 1));
                } else if (matchesAt(item.getEndMark(), ISSUE_NUMBER)) {
                    throw refusal(at, item.getEndMark().getLine() + 1, CUT_AT_HASH);
                }
            }
            return array;
        }
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        for (NodeTuple entry : ((MappingNode) node).getValue()) {
            if (!(entry.getKeyNode() instanceof ScalarNode key)) {
                throw refusal(at, "a key is not a plain name; put quotes around a value that starts with a brace");
            }
            JsonPointer child = at.appendProperty(key.getValue());
            if (lines.put(child.toString(), key.getStartMark().getLine() + 1) != null) {
                throw refusal(child, "the key is given twice; keep one");
            }
            requireOrdinarySpaces(child, key);
            JsonNode value = convert(entry.getValueNode(), child, depth + 1);
            if (!value.isNull()) {
                object.set(key.getValue(), value);
            }
        }
        return object;
    }
}
