package dev.coppice.orchestrator.notify;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.TaskJson;
import java.util.function.Consumer;

final class Samples {
    private Samples() {}

    static TaskJson task() {
        return task(task -> {});
    }

    static TaskJson task(Consumer<ObjectNode> change) {
        ObjectNode task = Json.read("""
                {"id": "12", "title": "Fix login", "network": "public", "check": "make test", "ended": true,
                 "attempts": [{"id": "12.1", "agent": "claude", "state": "done", "ended": true, "costUsd": 0.42,
                   "branch": "coppice/12.1-fix-login", "leakedSecrets": [],
                   "check": {"passed": true}, "diff": {"files": 3, "added": 40, "deleted": 7}}]}""", ObjectNode.class);
        change.accept(task);
        return Json.MAPPER.convertValue(task, TaskJson.class);
    }

    static ObjectNode attempt(ObjectNode task) {
        return (ObjectNode) task.at("/attempts/0");
    }
}
