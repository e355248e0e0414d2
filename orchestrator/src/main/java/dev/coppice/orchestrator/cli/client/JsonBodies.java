package dev.coppice.orchestrator.cli.client;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.jr.ob.JSON;
import com.fasterxml.jackson.jr.ob.JacksonJrExtension;
import com.fasterxml.jackson.jr.ob.api.ExtensionContext;
import com.fasterxml.jackson.jr.ob.api.ReaderWriterProvider;
import com.fasterxml.jackson.jr.ob.api.ValueReader;
import com.fasterxml.jackson.jr.ob.impl.JSONReader;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.value.RecordFields;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The bodies of requests and responses. The frequent ones go through jackson-jr, which loads much faster than Jackson. */
final class JsonBodies {
    // jackson-jr reads no annotations, so only records that need none belong here. An enum is read by its name, in any
    // case.
    private static final Set<Class<?>> FREQUENT_TYPES = Set.of(ServerInfo.class, TaskJson.class, TaskJson[].class);

    private static final JSON JACKSON_JR = JSON.builder()
            .register(new JacksonJrExtension() {
                @Override
                protected void register(ExtensionContext context) {
                    context.insertProvider(new TextValues());
                }
            })
            .build();

    private JsonBodies() {}

    static void prepare() throws IOException {
        JACKSON_JR.beanFrom(
                ServerInfo.class, JACKSON_JR.asString(new ServerInfo("", 0, "", "", 0, List.of(), List.of())));
    }

    static String write(Object value) throws IOException {
        if (value instanceof TaskRequest request) {
            // As a map, since jackson-jr takes `issue()` for the getter of `sue`.
            return JACKSON_JR.asString(RecordFields.values(request));
        }
        return FREQUENT_TYPES.contains(value.getClass()) ? JACKSON_JR.asString(value) : Json.write(value);
    }

    static <T> T read(String json, Class<T> type) {
        try {
            return FREQUENT_TYPES.contains(type) ? JACKSON_JR.beanFrom(type, json) : Json.read(json, type);
        } catch (IOException e) {
            // As when an older server leaves out a number, for which only Jackson has a default.
            return Json.read(json, type);
        }
    }

    private static Object constant(Class<?> type, String text) throws IOException {
        for (Object constant : type.getEnumConstants()) {
            if (((Enum<?>) constant).name().equalsIgnoreCase(text)) {
                return constant;
            }
        }
        throw new IOException(text + " is no " + type.getSimpleName());
    }

    private static final class TextValues extends ReaderWriterProvider {
        @Override
        public @Nullable ValueReader findValueReader(JSONReader context, Class<?> type) {
            return type != Instant.class && !type.isEnum()
                    ? null
                    : new ValueReader(type) {
                        @Override
                        public @Nullable Object read(JSONReader reader, JsonParser parser) throws IOException {
                            if (parser.hasToken(JsonToken.VALUE_NULL)) {
                                return null;
                            }
                            return type.isEnum() ? constant(type, parser.getText()) : Instant.parse(parser.getText());
                        }
                    };
        }
    }
}
