package dev.coppice.orchestrator.config.yaml;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.config.rule.AnnotationValidator;
import dev.coppice.orchestrator.config.value.Durations;
import dev.coppice.orchestrator.config.value.ExpectedFormat;
import dev.coppice.orchestrator.config.value.InvalidValue;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.orchestrator.error.NameSuggestions;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;

/** Binds the tree of a file to records, and explains in plain words why it could not. */
public final class YamlBinding {
    private static final Map<Class<?>, String> JDK_TYPES = Map.of(
            Integer.class,
            "a whole number",
            Double.class,
            "a number, such as 2.50",
            Boolean.class,
            "true or false",
            String.class,
            "text, in quotes if it has a colon or a brace",
            URI.class,
            "a URL");

    public static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
            .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
            .addModule(new SimpleModule().addDeserializer(Duration.class, new JsonDeserializer<>() {
                @Override
                public Duration deserialize(JsonParser parser, DeserializationContext context) throws IOException {
                    return Durations.parse(parser.getValueAsString(""));
                }
            }))
            .addModule(new SimpleModule().setDeserializerModifier(new CheckRules()))
            .annotationIntrospector(new KeepNullables())
            // A list or map that is left out is empty unless it is @Nullable.
            .withConfigOverride(
                    List.class, override -> override.setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY)))
            .withConfigOverride(
                    Map.class, override -> override.setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY)))
            .build();

    private YamlBinding() {}

    private static final class KeepNullables extends JacksonAnnotationIntrospector {
        @Override
        public JsonSetter.Value findSetterInfo(Annotated member) {
            return member instanceof AnnotatedParameter parameter
                            && parameter.getDeclaringClass().isRecord()
                            && RecordFields.isNullable(RecordFields.of(parameter.getDeclaringClass())
                                    .get(parameter.getIndex()))
                    ? JsonSetter.Value.forValueNulls(Nulls.SET)
                    : super.findSetterInfo(member);
        }
    }

    private static final class CheckRules extends BeanDeserializerModifier {
        @Override
        public JsonDeserializer<?> modifyDeserializer(
                DeserializationConfig config, BeanDescription type, JsonDeserializer<?> deserializer) {
            return type.getBeanClass().isRecord() ? new CheckingDeserializer(deserializer) : deserializer;
        }
    }

    /** Checks the declared rules of each record as it is read, while Jackson still knows the path to it. */
    private static final class CheckingDeserializer extends DelegatingDeserializer {
        CheckingDeserializer(JsonDeserializer<?> delegate) {
            super(delegate);
        }

        @Override
        protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> delegate) {
            return new CheckingDeserializer(delegate);
        }

        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            Record value = (Record) super.deserialize(parser, context);
            try {
                AnnotationValidator.check(value);
            } catch (InvalidValue e) {
                throw context.instantiationException(value.getClass(), e);
            }
            return value;
        }
    }

    static String explain(JsonMappingException error) {
        if (error instanceof UnrecognizedPropertyException unknown) {
            List<String> known =
                    unknown.getKnownPropertyIds().stream().map(String::valueOf).toList();
            String key = unknown.getPropertyName();
            ExpectedFormat expected = unknown.getReferringClass().getAnnotation(ExpectedFormat.class);
            boolean advise = expected != null
                    && !expected.unknownKeyAdvice().isEmpty()
                    && NameSuggestions.question(key, known).isEmpty();
            return "unknown key; " + (advise ? requireNonNull(expected).unknownKeyAdvice() + ", or " : "")
                    + NameSuggestions.forName(key, known);
        }
        if (error.getCause() instanceof IllegalArgumentException invalid && invalid.getMessage() != null) {
            return invalid.getMessage();
        }
        Class<?> type = error instanceof MismatchedInputException mismatch ? mismatch.getTargetType() : null;
        return type == null ? error.getOriginalMessage() : "this is the wrong kind of value; write " + describe(type);
    }

    static Stream<String> aliases(Class<?> type, String field) {
        return Arrays.stream(type.getMethods())
                .filter(accessor -> accessor.getName().equals(field))
                .flatMap(accessor -> Stream.ofNullable(accessor.getAnnotation(JsonAlias.class)))
                .flatMap(alias -> Arrays.stream(alias.value()));
    }

    private static String describe(Class<?> type) {
        ExpectedFormat expected = type.getAnnotation(ExpectedFormat.class);
        if (expected != null) {
            return expected.value();
        }
        if (type.isEnum()) {
            return "one of: " + String.join(", ", AnnotationValidator.choices(type));
        }
        return JDK_TYPES.getOrDefault(
                ClassUtils.primitiveToWrapper(type),
                Collection.class.isAssignableFrom(type) ? "a list" : "keys with values, such as `name: value`");
    }

    /** Objects merge key by key, and anything else is replaced, as is a secret's source. */
    public static JsonNode merged(JsonNode base, JsonNode override) {
        boolean isSecretSource = override.size() == 1
                && Stream.of("env", "file", "command")
                        .anyMatch(key -> override.path(key).isTextual())
                && base.size() == 1;
        if (!(base instanceof ObjectNode object) || !override.isObject() || isSecretSource) {
            return override.isMissingNode() ? base : override;
        }
        ObjectNode result = object.deepCopy();
        override.properties()
                .forEach(entry -> result.set(entry.getKey(), merged(base.path(entry.getKey()), entry.getValue())));
        return result;
    }
}
