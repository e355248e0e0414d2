package dev.coppice.orchestrator.temporal;

/** The names of an installation's task queues. */
public record Queues(String installation) {
    String workflows() {
        return "coppice-" + installation;
    }

    public String pool(String label) {
        return workflows() + "-pool-" + label;
    }

    public String own(String instance) {
        return workflows() + "-worker-" + instance;
    }
}
