package dev.coppice.orchestrator.migration;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.config.value.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Converts the JSON that earlier versions stored. It works on trees, so that later changes to the records
 * cannot change what it writes.
 */
public final class OldJsonConverter {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private OldJsonConverter() {}

    public static void updateOptions(ObjectNode options) {
        options.withArrayProperty("refs");
        if (options.get("goal") instanceof ObjectNode goal && goal.has("contenders")) {
            goal.set("choices", goal.remove("contenders"));
        }
    }

    /** Options once stood beside what was looked up for them. */
    public static void nestOptions(ObjectNode options) {
        ObjectNode request = options.putObject("request");
        for (String name : "setup check repair plan land profile network allow on evidenceRuns".split(" ", -1)) {
            request.set(name, options.remove(name));
        }
        request.set("maxCost", options.remove("maxCostUsd"));
        request.set("pr", options.remove("pullRequest"));
        for (String name : List.of("budget", "stall")) {
            Duration time = Json.MAPPER.convertValue(options.remove(name), Duration.class);
            request.put(name, time == null ? null : Durations.write(time));
        }
        if (!options.hasNonNull("project")) {
            ObjectNode project = options.putObject("project");
            project.put("folder", "")
                    .put("setupFolder", "")
                    .put("checkFolder", "")
                    .putArray("services");
        }
    }

    /** Returns whether the job had the old form. */
    public static boolean nestJobOptions(ObjectNode job) {
        if (job.at("/assignment/options") instanceof ObjectNode options && !options.has("request")) {
            nestOptions(options);
            return true;
        }
        return false;
    }

    /** For a notification that is not delivered yet. */
    public static void updateNotifiedTask(ObjectNode task) {
        for (JsonNode attempt : task.path("attempts")) {
            List.of("refusedRoutes", "unresolvedConflicts", "landings", "turns")
                    .forEach(((ObjectNode) attempt)::withArrayProperty);
        }
    }

    /** For what a worker was given, on either machine. */
    public static void updateJob(ObjectNode job) {
        if (!(job.get("assignment") instanceof ObjectNode assignment)
                || !(assignment.get("attempt") instanceof ObjectNode old)) {
            return;
        }
        updateOptions(assignment.withObjectProperty("options"));
        assignment.withObjectProperty("repository").withArrayProperty("refs");
        assignment.put("commandName", assignment.remove("checkOnly").asBoolean() ? "check" : null);
        assignment.set("loopPrompt", assignment.remove("briefing"));
        ObjectNode attempt = assignment.putObject("attempt");
        attempt.set("id", old.get("id"));
        attempt.set("choice", old.get("contender"));
        attempt.set("turns", turns(old));
        job.set("manifest", job.remove("shipment"));
        job.at("/manifest/parts").forEach(part -> ((ObjectNode) part).withObjectProperty("symbolic"));
    }

    /** {@code own} is the attempt that stood for the loop, and {@code roundRuns} says whether any experiment has yet to end. */
    public static ObjectNode loop(ObjectNode own, ObjectNode old, boolean roundRuns) {
        JsonNode status = own.path("status");
        boolean finished =
                own.hasNonNull("endedAt") || own.at("/instruction/turn").asInt() > 1;
        ObjectNode loop = NODES.objectNode().put("finished", finished);
        ObjectNode state = loop.putObject("state");
        if (finished) {
            state.put("type", "ended").put("ending", "DONE");
        } else if (roundRuns && status.path("state").asText().equals("WAITING")) {
            state.put("type", "waiting")
                    .putObject("cause")
                    .put("type", "round")
                    .put("reason", status.path("reason").asText())
                    .set("until", status.get("until"));
        } else { // A measurement that was running is made again.
            state.put("type", "queued");
        }
        loop.set("startedAt", own.get("startedAt"));
        loop.put("stopReason", finished ? null : stopReason(own));
        loop.set("baseline", old.get("baseline"));
        if (old.hasNonNull("commit") && findings(own).get("work") instanceof ObjectNode work) {
            loop.set("kept", work.set("commit", old.get("commit")));
            loop.set("check", own.at("/findings/check"));
        }
        for (JsonNode experiment : old.path("experiments")) {
            if (experiment.hasNonNull("outcome")) {
                ((ObjectNode) experiment)
                        .put("outcome", experiment.get("outcome").asText().toLowerCase(Locale.ROOT));
            }
        }
        return loop.set("experiments", old.withObjectProperty("experiments"));
    }

    /**
     * Only the latest turn was on record, with the user's replies and the sums of the others. The earlier turns get no
     * state, and those that a usage limit caused are left out, so numbers may be skipped.
     */
    public static ArrayNode turns(ObjectNode old) {
        JsonNode instruction = old.path("instruction");
        ArrayNode turns = NODES.arrayNode();
        addTurn(turns, "task", "", instruction);
        int replies = instruction.path("texts").size();
        for (int reply = 0; reply < replies; reply++) {
            boolean approves =
                    reply == replies - 1 && instruction.path("kind").asText().equals("APPROVAL");
            addTurn(
                    turns,
                    approves ? "approval" : "reply",
                    instruction.path("texts").path(reply).asText(),
                    instruction);
        }
        int byUser = turns.size() - 1;
        for (int repair = 0; repair < instruction.path("repairs").asInt(); repair++) {
            addTurn(turns, "repair", "", instruction);
        }
        if (instruction.path("resumed").asBoolean()) {
            addTurn(turns, "resume", "", instruction);
        }
        ObjectNode first = (ObjectNode) turns.get(0);
        ObjectNode latest = (ObjectNode) turns.get(turns.size() - 1);
        ObjectNode previous = (ObjectNode) turns.get(Math.max(0, turns.size() - 2));
        if (byUser > 0 && instruction.path("costBefore").asDouble() > 0) {
            ((ObjectNode) turns.get(byUser - 1).at("/findings/spent")).set("costUsd", instruction.get("costBefore"));
        }
        previous.set("agentTime", instruction.get("timeUsed"));
        first.set("startedAt", old.get("startedAt"));
        latest.set("number", instruction.get("turn"));
        latest.set("endedAt", old.get("endedAt"));
        latest.set("state", state(old.path("status")));
        (old.hasNonNull("endedAt") ? latest : previous).set("findings", findings(old));
        String boot = old.at("/status/boot").textValue();
        if (boot != null) {
            latest.putObject("launch")
                    .put("bootId", boot.equals("worker") ? null : boot)
                    .put("stopReason", stopReason(old));
        }
        return turns;
    }

    private static void addTurn(ArrayNode turns, String kind, String text, JsonNode instruction) {
        ObjectNode turn = turns.addObject().put("number", turns.size()).put("agentTime", 0);
        turn.putObject("instruction")
                .put("kind", kind)
                .put("text", text)
                .put("planOnly", instruction.path("planOnly").asBoolean())
                .set("merge", instruction.get("merge"));
        turn.set("findings", findings(NODES.objectNode()));
    }

    private static ObjectNode findings(ObjectNode attempt) {
        ObjectNode findings = attempt.withObjectProperty("findings").deepCopy();
        findings.withObjectProperty("spent");
        List.of("reachedHosts", "blockedHosts", "refusedRoutes", "homeChanges", "includedFiles", "warnings")
                .forEach(findings::withArrayProperty);
        if (findings.get("work") instanceof ObjectNode work) {
            work.withArrayProperty("conflicts");
            work.withArrayProperty("commits");
        }
        return findings;
    }

    private static ObjectNode state(JsonNode status) {
        ObjectNode state = NODES.objectNode();
        String name = status.path("state").asText();
        switch (name) {
            case "QUEUED" -> state.put("type", "queued");
            case "RUNNING" ->
                state.put("type", "running")
                        .put("phase", status.path("phase").asText())
                        .set("deadline", status.get("until"));
            case "WAITING" -> {
                ObjectNode cause = state.put("type", "waiting")
                        .putObject("cause")
                        .put("reason", status.path("reason").asText());
                cause.set("until", status.get("until"));
                if (status.hasNonNull("missing")) {
                    cause.put("type", "missing_key").set("variables", status.get("missing"));
                } else {
                    cause.put("type", "usage_limit");
                }
            }
            default ->
                state.put("type", "ended")
                        .put("ending", name)
                        .put("reason", status.path("reason").textValue())
                        .set("phase", status.get("phase"));
        }
        return state;
    }

    private static @Nullable String stopReason(JsonNode attempt) {
        return attempt.path("cancelRequested").asBoolean() ? "cancelled by the user" : null;
    }
}
