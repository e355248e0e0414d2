package dev.coppice.orchestrator.api;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code POST /api/v1/tasks}, and an entry of a task list or template. Values are as the user typed them;
 * the server checks them all.
 *
 * @param repo an absolute path
 * @param dirty whether to start from the checkout's uncommitted work
 * @param agents each {@code NAME} or {@code NAME:MODEL}
 * @param attempts for each agent
 * @param maxCost in US dollars, for each attempt
 * @param parameters of the template
 * @param environment the variables that {@link ServerInfo#wantedVariables()} names; held in memory only
 */
public record TaskRequest(
        @Nullable String prompt,
        @Nullable String repo,
        @Nullable String title,
        @Nullable String base,
        @Nullable Boolean dirty,

        @JsonAlias("agent") @JsonSetter(nulls = Nulls.SET) @Nullable
        List<String> agents,

        @JsonAlias("n") @Nullable Integer attempts,
        @Nullable String template,
        @JsonSetter(nulls = Nulls.SET) @Nullable Map<String, String> parameters,
        @Nullable String profile,
        @Nullable String budget,
        @Nullable String stall,
        @JsonAlias("max-cost") @Nullable Double maxCost,
        @Nullable String setup,
        @Nullable String check,
        @Nullable Integer repair,
        @Nullable Boolean plan,
        @Nullable Boolean pr,
        @Nullable String network,
        @JsonSetter(nulls = Nulls.SET) @Nullable List<String> allow,
        @Nullable String after,
        @Nullable Integer priority,
        @Nullable String on,
        @Nullable ImproveRequest improve,
        @JsonSetter(nulls = Nulls.SET) @Nullable List<Script> scripts,
        @JsonSetter(nulls = Nulls.SET) @Nullable Map<String, String> environment) {

    /** An attempt of the {@code shell} agent with a script of its own, shown under {@code label}. */
    public record Script(String label, String script) {}

    /** A request with only the named fields. An empty list is left out, like a form's empty field. */
    public static TaskRequest of(Map<String, ?> fields) {
        ObjectNode given = Json.MAPPER.valueToTree(fields);
        given.properties()
                .removeIf(
                        field -> field.getValue().isArray() && field.getValue().isEmpty());
        return Json.MAPPER.convertValue(given, TaskRequest.class);
    }

    /** This request, with what it leaves out taken from {@code defaults}. An empty list means none. */
    public TaskRequest over(TaskRequest defaults) {
        ObjectNode merged = Json.MAPPER.valueToTree(defaults);
        Json.MAPPER.valueToTree(this).properties().stream()
                .filter(field -> !field.getValue().isNull())
                .forEach(field -> merged.set(field.getKey(), field.getValue()));
        return Json.MAPPER.convertValue(merged, TaskRequest.class);
    }

    /** The same without {@code environment}, and so fit to be stored. */
    public TaskRequest withoutEnvironment() {
        return Json.MAPPER.convertValue(
                Json.MAPPER.<ObjectNode>valueToTree(this).putNull("environment"), TaskRequest.class);
    }

    @Override
    public String toString() {
        return "TaskRequest[" + title + "]";
    }
}
