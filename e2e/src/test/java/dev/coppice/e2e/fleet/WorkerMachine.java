package dev.coppice.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Product;
import dev.coppice.e2e.harness.Running;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Waiting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A worker with a home and a data folder of its own, to which the orchestrator's files are invisible. Both its links can be cut. */
public final class WorkerMachine implements AutoCloseable {
    final Installation user = new Installation();
    final String name;
    final Relay toOrchestrator;
    final Relay toTemporal;
    private final List<String> command;
    private Running process;

    /** Its labels are {@code pool} and its own name. */
    WorkerMachine(FleetFixture fleet, String name, int slots, String... options) throws IOException {
        this.name = name;
        toOrchestrator = new Relay(fleet.doorPort);
        toTemporal = new Relay(fleet.temporal.port());
        String token = Json.parse(fleet.user.api("POST", "/workers", Json.object("name", name)))
                .path("token")
                .asText();
        user.write(user.home().resolve("tools/token"), token + "\n");
        Map<String, String> values = new LinkedHashMap<>(
                Map.of("--temporal", toTemporal.address(), "--orchestrator", "http://" + toOrchestrator.address()));
        for (int index = 0; index < options.length; index += 2) {
            values.put(options[index], options[index + 1]);
        }
        command = new ArrayList<>(List.of(
                "bwrap",
                "--dev-bind",
                "/",
                "/",
                "--tmpfs",
                fleet.user.home().getParent().toString(),
                Product.launcher().toString(),
                "worker",
                "--token-file",
                "tools/token",
                "--slots",
                Integer.toString(slots),
                "--label",
                "pool",
                "--label",
                name));
        values.forEach((option, value) -> command.addAll(List.of(option, value)));
    }

    WorkerMachine start() {
        process = user.start(user.home(), new byte[0], command);
        return this;
    }

    WorkerMachine awaitReady() {
        Waiting.eventually()
                .until(() ->
                        process.err().contains("is ready") || !process.handle().isAlive());
        assertThat(process.err()).contains("is ready");
        return this;
    }

    String token() {
        return user.exec("cat", user.home().resolve("tools/token").toString())
                .out()
                .strip();
    }

    Running process() {
        return process;
    }

    ScriptPause pause() {
        return new ScriptPause(user);
    }

    void terminate() {
        process.handle().children().forEach(ProcessHandle::destroy);
    }

    /** The worker alone; its sandboxes go on. */
    void kill() {
        if (process == null) {
            return;
        }
        process.handle().children().forEach(ProcessHandle::destroyForcibly);
        process.finish();
    }

    @Override
    public void close() throws IOException {
        kill();
        toOrchestrator.close();
        toTemporal.close();
        user.close();
    }
}
