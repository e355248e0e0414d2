package dev.coppice.orchestrator.fleet.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.execution.Assignment;
import dev.coppice.orchestrator.fleet.protocol.FleetMessages;
import dev.coppice.orchestrator.task.Turn;
import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.journal.Journal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobMigrationTest {
    /** The file is what a worker of version 0.1.0 wrote for a running job. */
    @Test
    void aJobThatAnEarlierVersionTookIsReadWhole(@TempDir Path jobs) throws IOException {
        Path job = Files.createDirectory(jobs.resolve("job"));
        Files.writeString(job.resolve("commission.json"), BundledFiles.text(JobMigrationTest.class, "commission.json"));

        JobMigration.run(jobs);
        JobMigration.run(jobs);

        FleetMessages.JobDescription description = Journal.read(
                        job.resolve(JobRunner.DESCRIPTION), FleetMessages.JobDescription.class)
                .orElseThrow();
        Assignment assignment = description.assignment();
        assertThat(job.toFile().list()).containsExactly(JobRunner.DESCRIPTION);
        assertThat(assignment.isThrowaway()).isFalse();
        assertThat(assignment.check()).isEqualTo("test -f w");
        assertThat(assignment.options().budget()).hasMinutes(30);
        assertThat(assignment.options().request().on()).isEqualTo("vm");
        assertThat(assignment.repository().refs()).isEmpty();
        assertThat(assignment.attempt().choice().agent()).isEqualTo("shell");
        assertThat(assignment.attempt().turns())
                .extracting(Turn::number, turn -> turn.instruction().kind())
                .containsExactly(tuple(1, TurnKind.TASK));
        assertThat(description.manifest().parts())
                .singleElement()
                .satisfies(part -> assertThat(part.symbolic()).isEmpty());
    }
}
