package dev.coppice.e2e.recovery;

import static dev.coppice.e2e.harness.Waiting.eventually;
import static dev.coppice.e2e.harness.Waiting.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.ScriptedAgents;
import dev.coppice.e2e.harness.ScriptedModel;
import dev.coppice.e2e.harness.ScriptedModel.Failure;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/** What goes wrong in the soak test's night. */
final class SoakFaults {
    private static final List<Failure> FAILURES =
            List.of(Failure.OVERLOADED, Failure.DROP, Failure.CUT, Failure.QUOTA, Failure.SERVER_ERROR);

    private final ScriptedAgents agents;
    private final Installation user;
    private final Random random;
    private int kills;
    private int outages;

    SoakFaults(ScriptedAgents agents, Random random) {
        this.agents = agents;
        this.user = agents.user();
        this.random = random;
    }

    /** Has the agent's provider fail from its next request on, in each way in turn. */
    void outage(String agent) {
        Failure failure = FAILURES.get(outages++ % FAILURES.size());
        // Gemini's usage limits last until midnight.
        agents.model(agent)
                .failFor(
                        failure == Failure.QUOTA && agent.equals("gemini") ? Failure.RATE_LIMIT : failure,
                        Duration.ofSeconds(20),
                        failure == Failure.QUOTA ? Duration.ofSeconds(5) : null);
    }

    void kill() {
        pause(Duration.ofMillis(random.nextInt(800)));
        crash();
        user.awaitServer();
    }

    private void crash() {
        user.crashServer();
        kills++;
    }

    /** Takes the room away under the running attempts, then the last byte too, and kills the server on top of that. */
    void fillDisk(Runnable meanwhile) {
        String filler = user.data().resolve("filler").toString();
        user.exec("fallocate", "-l", Long.toString(user.data().toFile().getUsableSpace() - (450L << 20)), filler)
                .ok();
        eventually().until(() -> {
            meanwhile.run();
            return Json.parse(user.api("GET", "/queue", "")).path("running").asInt() == 0;
        });
        user.exec("dd", "if=/dev/zero", "of=" + filler + ".last", "bs=1M").exits(1);
        crash();
        pause(Duration.ofSeconds(2));
        user.exec("rm", filler, filler + ".last").ok();
        user.awaitServer();
    }

    /** The prices make each token cost a dollar. */
    void checkCost(List<JsonNode> attempts) {
        double metered = attempts.stream()
                .mapToDouble(attempt -> attempt.path("costUsd").asDouble())
                .sum();
        long marked = attempts.stream()
                .filter(attempt -> attempt.path("costEstimated").asBoolean())
                .count();
        List<ScriptedModel.Bill> bills = ScriptedAgents.NAMES.stream()
                .flatMap(name -> agents.model(name).bills().stream())
                .toList();
        double billed =
                bills.stream().mapToInt(bill -> bill.input() + bill.output()).sum();
        System.out.printf(
                "Soak: %d kills, %d outages and limits, %d answers; billed %.0f, metered %.0f, %d marked as estimates%n",
                kills, outages, bills.size(), billed, metered, marked);
        assertThat(metered).isPositive().isCloseTo(billed, within(0.01));
    }
}
