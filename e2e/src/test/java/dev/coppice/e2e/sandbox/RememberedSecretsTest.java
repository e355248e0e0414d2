package dev.coppice.e2e.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Job;
import dev.coppice.e2e.harness.Waiting;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The server holds a task's secrets only while the task is under way. */
class RememberedSecretsTest {
    @AutoClose
    private final Installation user = new Installation().configure("sandbox: {secrets: {A: {command: cat ~/a}}}");

    /** Counts the live objects that hold a task's secrets, in the server's own heap. */
    private int held() {
        return user.jcmd("GC.class_histogram")
                .lines()
                .filter(line -> line.endsWith(".keys.TaskSecrets"))
                .mapToInt(line -> Integer.parseInt(line.strip().split(" +")[1]))
                .sum();
    }

    @Test
    void theyGoHoweverItEndsAndALaterCheckReadsThemAnew() {
        user.write(user.home().resolve("a"), "first-value\n");
        Job done = Job.queue(user, "true", "check", "echo $A | rev; test $A = first-value");
        done.output();
        user.write(user.home().resolve("a"), "second-value\n");
        user.repository().commit("other.txt", "main has moved\n");
        assertThat(user.coppice("accept", done.id()).toString()).contains("eulav-dnoces");

        user.coppice("pause").ok();
        Job cancelled = Job.queue(user, "true");
        Job follower = Job.queue(user, "true", "after", cancelled.id());
        Job waiting = Job.queue(user, "test $A = second-value");
        assertThat(held()).isGreaterThanOrEqualTo(3);
        user.coppice("cancel", cancelled.id()).ok();
        assertThat(follower.attempt().path("state").asText()).isEqualTo("cancelled");
        assertThat(user.coppice("reply", done.id(), "--approve").toString()).contains("no plan to approve");

        Waiting.eventually().until(() -> held() == 1);
        user.write(user.home().resolve("a"), "third-value\n");
        user.coppice("resume").ok();
        waiting.output();
    }
}
