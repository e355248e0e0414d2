package dev.coppice.e2e.fleet;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Loopback;
import dev.coppice.e2e.harness.ScriptPause;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Temporal, an orchestrator and its workers, all on loopback. */
public final class FleetFixture implements AutoCloseable {
    public final Installation user = new Installation();
    final Temporal temporal = new Temporal();
    final int doorPort = Loopback.freePort();
    private final List<WorkerMachine> machines = new ArrayList<>();

    /** {@code fleet} adds keys to the fleet, and {@code rest} to config.yaml. */
    public FleetFixture configure(String fleet, String rest) {
        String address = fleet.contains("temporal:") ? "" : "temporal: '127.0.0.1:" + temporal.port() + "', ";
        user.configure("fleet: {" + address + "listen: '127.0.0.1:" + doorPort + "', " + fleet + "}\n" + rest);
        return this;
    }

    WorkerMachine machine(String name, int slots, String... options) throws IOException {
        WorkerMachine machine = new WorkerMachine(this, name, slots, options);
        machines.add(machine);
        return machine;
    }

    /** Starts a worker, and returns how to count the scripts that it holds paused. */
    public ScriptPause addWorker(String name, int slots) throws IOException {
        return machine(name, slots).start().awaitReady().pause();
    }

    String stateOf(WorkerMachine machine) {
        return Json.items(Json.parse(user.api("GET", "/workers", "")).path("workers"))
                .filter(worker -> worker.path("name").asText().equals(machine.name))
                .map(worker -> worker.path("state").asText())
                .findFirst()
                .orElse("");
    }

    @Override
    public void close() throws IOException {
        try (temporal) {
            user.killServer();
            user.close();
            for (WorkerMachine machine : machines) {
                machine.close();
            }
        }
    }
}
