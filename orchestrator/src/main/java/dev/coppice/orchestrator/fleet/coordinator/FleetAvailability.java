package dev.coppice.orchestrator.fleet.coordinator;

import java.util.Optional;

/** Why the fleet, or one of its pools, takes no work. Does not block. */
public final class FleetAvailability {
    static final String NOT_CONFIGURED = "config.yaml has no `fleet`; docs/fleet.md says how to set one up";

    private final WorkerRegistry registry;
    private volatile Optional<String> problem = Optional.of(NOT_CONFIGURED);

    public FleetAvailability(WorkerRegistry registry) {
        this.registry = registry;
    }

    /** What keeps every pool from working. */
    Optional<String> problem() {
        return problem;
    }

    /** Says whether that is news. */
    synchronized boolean report(Optional<String> latest) {
        boolean changed = !latest.equals(problem);
        problem = latest;
        return changed;
    }

    public Optional<String> problemOf(String label) {
        return problem.or(() -> registry.serves(label)
                ? Optional.empty()
                : Optional.of("no worker with the label " + label + " is ready; start one with `coppice worker --label "
                        + label + "`"));
    }
}
