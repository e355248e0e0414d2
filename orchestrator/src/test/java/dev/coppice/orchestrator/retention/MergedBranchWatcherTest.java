package dev.coppice.orchestrator.retention;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.review.SampleRepository;
import dev.coppice.orchestrator.scheduler.QueueFixture;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.NewTask;
import dev.coppice.orchestrator.task.TaskBase;
import dev.coppice.orchestrator.task.TaskStatus;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.TurnResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MergedBranchWatcherTest extends QueueFixture {
    @Test
    void aMergeByHandIsNoticedBeneathAThousandNewerResults() throws IOException {
        Path repo = Files.createDirectory(folder.resolve("repo"));
        SampleRepository.in(repo).commit("");
        TaskBase source = new TaskBase(repo, "base", "main", null, true, false);
        add("shell", 0, Map.of(), source);
        claim("parallel: 1");
        SavedWork work = new SavedWork("coppice/1.1-title", "commit", 1, 1, 0, List.of(), List.of(), List.of());
        TurnResult done = result(Ending.DONE, null, null, null, null);
        recorder.finish(new AttemptId(1, 1), done.with(done.findings().with(work, null)));
        new SampleRepository(repo).run("git branch coppice/1.1-title");
        store.apply(transaction -> {
            NewTask newer = new NewTask("newer", "", source, transaction.task(1).options(), 0, List.of(), List.of());
            IntStream.range(0, 1001)
                    .forEach(index -> transaction.tables().tasks().insert(newer, now));
        });
        database.withHandle(handle -> handle.execute("UPDATE tasks SET standing = 'REVIEW' WHERE id > 1"));
        assertThat(tasks.task("1").group()).isEqualTo(TaskStatus.REVIEW);

        new MergedBranchWatcher(store, new UserEnvironment(settings, Map.of("PATH", "/usr/bin:/bin"))).refresh();

        assertThat(tasks.task("1").group()).isEqualTo(TaskStatus.FINISHED);
    }
}
