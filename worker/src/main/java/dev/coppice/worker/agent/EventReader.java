package dev.coppice.worker.agent;

import com.fasterxml.jackson.databind.JsonNode;

/** Understands the JSON events of one CLI. It passes over events that it does not know: the raw log keeps them. */
interface EventReader {
    void read(JsonNode event, AgentEventRecorder log);

    default AgentReport.Cumulative cumulative() {
        return AgentReport.Cumulative.NEITHER;
    }
}
