package dev.coppice.orchestrator.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.scheduler.QueueFixture;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.NewTask;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskFilter;
import dev.coppice.worker.spec.Ending;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskSearchConditionsTest extends QueueFixture {
    private void task(String title, String prompt) {
        store.apply(transaction -> {
            Task model = transaction.task(1);
            long id = transaction
                    .tables()
                    .tasks()
                    .insert(new NewTask(title, prompt, model.source(), model.options(), 0, List.of(), List.of()), now);
            transaction.save(
                    Attempt.queued(new AttemptId(id, 1), model.attempts().get(0).choice(), false));
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            login safari      | 2
            SAFARI log        | 2
            übersetzung       | 3
            ubersetzung       | 3
            ~#3~              | 4 3
            ~#2~              | 2
            2.1               | 2
            failed            | 1
            failed safari     | ~~
            queued safari     | 2
            ログイン          | 4
            ->                | 4
            "safari" OR NEAR( | ~~
            title:* ' :phrase | ~~
            """)
    void findsByWordsIdsAndStates(String typed, String ids) throws IOException {
        add("shell", 0, 0);
        claim("parallel: 1");
        finish(1, Ending.CHECK_FAILED, null, null);
        task("Safari hangs", "The login page, 3 times");
        task("Übersetzung prüfen", "Alles");
        task("Follow up #3", "a -> b でログインする");

        assertThat(tasks.list(new TaskFilter(null, typed, 10, null)).stream()
                        .map(TaskJson::id)
                        .collect(Collectors.joining(" ")))
                .isEqualTo(ids);
    }
}
