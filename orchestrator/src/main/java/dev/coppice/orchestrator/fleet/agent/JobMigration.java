package dev.coppice.orchestrator.fleet.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.migration.OldJsonConverter;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.journal.Journal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Updates the jobs that an earlier version of a worker took, so that it can still deliver them. Safe to repeat. */
final class JobMigration {
    private JobMigration() {}

    static void run(Path jobs) throws IOException {
        for (Path folder : FileTrees.children(jobs)) {
            Path old = folder.resolve("commission.json");
            Optional<ObjectNode> job = Journal.read(old, ObjectNode.class);
            if (job.isPresent()) {
                OldJsonConverter.updateJob(job.get());
                Journal.write(folder.resolve(JobRunner.DESCRIPTION), job.get());
                Files.delete(old);
            }
            Path file = folder.resolve(JobRunner.DESCRIPTION);
            Optional<ObjectNode> description = Journal.read(file, ObjectNode.class);
            if (description.isPresent() && OldJsonConverter.nestJobOptions(description.get())) {
                Journal.write(file, description.get());
            }
        }
    }
}
