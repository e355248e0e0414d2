package dev.coppice.orchestrator.config.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.text.TextFiles;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskListReaderTest {
    private static List<String> prompts(String name, String text) {
        return TaskListReader.read(name, text).stream()
                .map(entry -> entry.request().prompt())
                .toList();
    }

    @Test
    void readsTheOpenItemsOfAChecklist() {
        List<TaskListReader.Entry> entries = TaskListReader.read("todo.md", """
                # Tonight

                - [ ] Fix login \s
                  It fails on Safari.

                  - [ ] also the cookie
                - [x] Already done
                - A heading of sorts
                  * [ ] Nested task
                - [ ]

                ```
                - [ ] only an example
                ```
                1. [ ] Numbered
                """);

        assertThat(entries)
                .extracting(entry -> entry.request().prompt())
                .containsExactly("Fix login\nIt fails on Safari.\n\n- [ ] also the cookie", "Nested task", "Numbered");
        assertThat(entries)
                .extracting(TaskListReader.Entry::where)
                .containsExactly("todo.md, line 3", "todo.md, line 9", "todo.md, line 15");
    }

    @Test
    void anItemCopiedFromATerminalWithItsColoursIsATask() {
        assertThat(prompts("todo.md", "\033[32m- [ ] One\033[0m\n- \033[1m[ ]\033[0m Two\n- [ ] Three\n"))
                .containsExactly("One", "Two", "Three");
    }

    @Test
    void anEmptyListMeansNoneAndOneThatIsLeftOutIsInherited() {
        TaskRequest options = TaskRequest.of(Map.of("allow", List.of("option.example.com")));
        List<TaskRequest> tasks = TaskListReader.read("a.yaml", """
                defaults: {allow: [example.com], agent: codex, parameters: {a: b}}
                tasks:
                  - {prompt: none, allow: [], agent: [], parameters: {}}
                  - {prompt: inherits}
                  - inherits too
                """).stream()
                .map(entry -> entry.request().over(options))
                .toList();

        assertThat(tasks.get(0).allow()).isEmpty();
        assertThat(tasks.get(0).agents()).isEmpty();
        assertThat(tasks.get(0).parameters()).isEmpty();
        assertThat(tasks.subList(1, 3)).allSatisfy(task -> {
            assertThat(task.allow()).containsExactly("example.com");
            assertThat(task.agents()).containsExactly("codex");
            assertThat(task.parameters()).containsOnlyKeys("a");
        });
        assertThat(TaskListReader.read("a.yaml", "{defaults: {allow: []}, tasks: [one]}")
                        .get(0)
                        .request()
                        .over(options)
                        .allow())
                .isEmpty();
    }

    @Test
    void losesNoOpenItem() {
        assertThat(prompts("a.md", "- [x] Done\n  - [ ] Left over\n- [ ]No space\n- [x](a-link)\n- [ ](another)"))
                .containsExactly("Left over", "No space");
    }

    @Test
    void aBoxNeedsNoSpaceBeforeIt() {
        assertThat(prompts("stdin", "-[ ] One\n- [x] Done\n-[ ] Two\n  ```\n  -[x] kept\n  ```\n-[x] Done"))
                .containsExactly("One", "Two\n```\n-[x] kept\n```");
    }

    @Test
    void joinedFilesLoseNoTask() {
        byte[] joined = "\uFEFF- [x] One\r\n\uFEFF- [ ] Two\r\n".getBytes(StandardCharsets.UTF_8);

        assertThat(prompts("stdin", TextFiles.decode(joined, "stdin"))).containsExactly("Two");
    }

    @Test
    void keepsCommentsAndQuotedHashes() {
        assertThat(prompts("a.yaml", "- One # why\n- 'Fix #12'\n- Port to C#\n"))
                .containsExactly("One", "Fix #12", "Port to C#");
    }

    @Test
    void layersEachTaskOverTheDefaults() {
        List<TaskListReader.Entry> entries = TaskListReader.read("night.yaml", """
                defaults: {agent: claude, budget: 10m}
                tasks:
                  - Just a prompt
                  -
                  - prompt: Another
                    agent: [codex, gemini]
                    n: 2
                """);

        assertThat(entries)
                .extracting(entry -> entry.request().agents())
                .containsExactly(List.of("claude"), List.of("codex", "gemini"));
        assertThat(entries).extracting(entry -> entry.request().budget()).containsExactly("10m", "10m");
        assertThat(entries.get(1).where()).isEqualTo("night.yaml, line 5");
    }

    @Test
    void readsJsonAndGuessesTheFormatOfStandardInput() {
        assertThat(prompts("a.json", "[\n\t{\"prompt\": \"a\\/b \\\\/ \\u00e9\\tc\"},\n\t\"two\"\n]"))
                .containsExactly("a/b \\/ é\tc", "two");
        assertThat(prompts("stdin", "- [ ] one\n")).containsExactly("one");
        assertThat(prompts("stdin", "- prompt: one\n")).containsExactly("one");
        assertThat(prompts("stdin", "- prompt: |-\n    Steps\n    - [ ] one\n- two\n"))
                .containsExactly("Steps\n- [ ] one", "two");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a.yaml | - prompt: x\\n- promt: y           | a.yaml, line 2: promt: unknown key; did you mean 'prompt'?
            a.yaml | - prompt: x\\n  n: many            | a.yaml, line 2: n: this is the wrong kind of value; write a whole number
            a.yaml | - prompt: x\\n  environment: {A: b} | a.yaml, line 2: environment: a task has no variables
            a.yaml | task:\\n- x                        | a.yaml, line 1: task: unknown key; did you mean 'tasks'?
            a.yaml | - 🎉🎉\\n- Fix issue #12 now         | a.yaml, line 2: YAML drops all from the # on
            a.yaml | - prompt: Fix issue #12           | a.yaml, line 1: prompt: YAML drops all from the # on
            a.yaml | # nothing                         | a.yaml has no tasks
            a.md   | - [x] done                        | a.md has no tasks
            """)
    void namesTheLineAtFault(String name, String text, String message) {
        assertThatThrownBy(() -> TaskListReader.read(name, text.replace("\\n", "\n")))
                .isInstanceOf(Refusal.class)
                .hasMessageStartingWith(message);
    }
}
