package dev.coppice.orchestrator.http;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.ShellVariablesRequest;
import dev.coppice.orchestrator.error.NameSuggestions;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.output.TerminalText;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Reads a request's JSON body and its query parameters, or refuses them. */
public final class RequestParser {
    private static final int MOST_TOKENS = 200_000;
    private static final int LONGEST_STRING = 4 << 20;
    private static final JsonFactory BOUNDED = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxTokenCount(MOST_TOKENS)
                    .maxStringLength(LONGEST_STRING)
                    .build())
            .build();
    private static final ObjectMapper STRICT = Json.MAPPER
            .copy()
            .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .setDefaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.SKIP));

    private RequestParser() {}

    /** An empty body reads as an empty object. A misspelt field is refused, not ignored. */
    public static <T> T body(RoutingContext context, Class<T> type) {
        byte[] bytes =
                context.body().isEmpty() ? new byte[0] : context.body().buffer().getBytes();
        try (JsonParser parser = BOUNDED.createParser(bytes)) {
            T body = parser.nextToken() == null ? STRICT.readValue("{}", type) : STRICT.readValue(parser, type);
            if (body == null) {
                throw Refusal.badInput("the body is null; send a JSON object");
            }
            if (parser.nextToken() != null) {
                throw Refusal.badInput("the body goes on after its JSON object; send one in each request");
            }
            return body;
        } catch (StreamConstraintsException e) {
            throw tooMuch();
        } catch (UnrecognizedPropertyException e) {
            List<String> known =
                    e.getKnownPropertyIds().stream().map(String::valueOf).toList();
            throw Refusal.badInput("the field '" + TerminalText.line(e.getPropertyName(), 40) + "' is unknown; "
                    + NameSuggestions.forName(e.getPropertyName(), known));
        } catch (JsonMappingException e) {
            if (e.getCause() instanceof StreamConstraintsException) {
                throw tooMuch();
            }
            String field = e.getPath().isEmpty()
                    ? "the body"
                    : "the field '"
                            + TerminalText.line(
                                    String.valueOf(e.getPath().get(0).getFieldName()), 40) + "'";
            throw Refusal.badInput(field + " is of the wrong type; /api/v1/openapi.json lists the fields");
        } catch (IOException e) {
            throw Refusal.badInput("the body is not valid JSON; send a JSON object");
        }
    }

    private static Refusal tooMuch() {
        return Refusal.badInput("the body has more than " + MOST_TOKENS + " names and values, or a text of more than "
                + LONGEST_STRING + " characters; send less at once");
    }

    public static boolean flag(RoutingContext context, String name) {
        return "true".equals(context.request().getParam(name));
    }

    public static Optional<Long> number(RoutingContext context, String name) {
        return Optional.ofNullable(context.request().getParam(name)).map(text -> {
            if (!text.matches("-?\\d{1,18}")) {
                throw Refusal.badInput(name + " is not a whole number; give one");
            }
            return Long.valueOf(text);
        });
    }

    /** The variables in a body that holds nothing else. */
    static Map<String, String> environment(RoutingContext context) {
        return Objects.requireNonNullElse(
                body(context, ShellVariablesRequest.class).environment(), Map.of());
    }
}
