package dev.coppice.orchestrator.config.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.tasks.TaskListReader;
import dev.coppice.orchestrator.config.tasks.TaskTemplates;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.text.TextFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each kind of file, as editors save it and as people paste it. */
class SavedFilesTest {
    private static final Map<String, String> CLEAN = Map.of(
            "config.yaml", "budget: 30 min\nauthor:\n  name: Zoë\n",
            ".coppice.yaml", "setup: npm ci\ncheck: echo Zoë\n",
            "profiles/mine.yaml", "extends: strict\ndescription: Zoë\nallow:\n  - example.com\n",
            "templates/mine.yaml", "agent: shell\nprompt: |\n  echo Zoë\n",
            "tasks.yaml", "tasks:\n  - Greet Zoë\n  - prompt: Two\n    budget: 1.5h\n",
            "tasks.json", "[\n\t{\"prompt\": \"Greet Zoë\"}\n]\n",
            "tasks.md", "- [ ] Greet Zoë\n- [ ] Two\n");

    @TempDir
    Path folder;

    private String resultOf(String name, byte[] bytes) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.write(folder.resolve(name), bytes);
        ConfigLoader settings = new ConfigLoader(new CoppiceFolders(folder, folder, folder));
        Config config = settings.current();
        return switch (name) {
            case "config.yaml" -> config.budget() + " " + config.author();
            case ".coppice.yaml", ".coppice.yml" ->
                RepositorySettings.of(folder).toString();
            case "profiles/mine.yaml" ->
                settings.profiles(config).resolve("mine").toString();
            case "templates/mine.yaml" ->
                Json.write(new TaskTemplates(settings).apply(TaskRequest.of(Map.of("template", "mine")), config));
            default ->
                Json.write(TaskListReader.read(name, TextFiles.decode(bytes, name)).stream()
                        .map(TaskListReader.Entry::request)
                        .toList());
        };
    }

    static Set<String> names() {
        return CLEAN.keySet();
    }

    @ParameterizedTest
    @MethodSource("names")
    void everyWayOfSavingGivesTheCleanResult(String name) throws IOException {
        String text = CLEAN.get(name);
        String expected = resultOf(name, text.getBytes(UTF_8));
        assertThat(expected).contains("Zoë");
        for (String typed : List.of(
                "\uFEFF" + text,
                text.replace("\n", "\r\n"),
                text.replace("\n", "\r"),
                text.replace("\n", "  \n"),
                text.replace("\n", "\n\n"),
                "\n" + text + " \n",
                text.strip())) {
            for (byte[] saved : List.of(
                    typed.getBytes(UTF_8),
                    typed.getBytes(StandardCharsets.UTF_16),
                    ("\uFEFF" + typed).getBytes(StandardCharsets.UTF_16LE))) {
                assertThat(resultOf(name, saved)).as(typed).isEqualTo(expected);
            }
        }

        assertThatThrownBy(() -> resultOf(name, text.getBytes(StandardCharsets.ISO_8859_1)))
                .hasMessageContaining(name + " is not valid UTF-8");
        assertThatThrownBy(() -> resultOf(name, text.getBytes(StandardCharsets.UTF_16LE)))
                .hasMessageContainingAll(name, "save it as UTF-8");
    }

    // ~ stands for a no-break space, ^ for NUL, and ; for a line's end.
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            .coppice.yaml       | budget: 5m;setup: npm~ci          | , line 2: setup: there is a no-break space
            .coppice.yaml       | setup:~make;;check: make test     | , line 1: there is a no-break space
            .coppice.yaml       | ```yaml;check: make;```           | , line 1: found character '`' that cannot start any token
            .coppice.yaml       | check: make;budget: 20            | , line 2: budget: '20' has no unit
            .coppice.yaml       | chekc: make                       | , line 1: chekc: unknown key; did you mean 'check'?
            .coppice.yml        | check: make                       | ' would not be read'
            config.yaml         | author:;~~name: A                 | there is a no-break space
            config.yaml         | port: 0;agent: cluade             | , line 2: agent: there is no agent 'cluade'; did you mean 'claude'?
            config.yaml         | port: 0;profile: strikt           | , line 2: profile: there is no profile 'strikt'
            profiles/mine.yaml  | network: none;extends: STRICT     | , line 2: extends: there is no profile 'STRICT'
            templates/mine.yaml | prompt: x;agent: shel             | , line 2: agent: there is no agent 'shel'; did you mean 'shell'?
            templates/mine.yaml | prompt: x;descripton: y           | , line 2: descripton: unknown key; did you mean 'description'?
            templates/mine.yaml | ;                                 | , line 1: this is not a template
            tasks.yaml          | - One;- prompt:~Two               | , line 2: there is a no-break space
            templates/mine.yaml | prompt: x;budget: 20              | , line 2: budget: '20' has no unit
            templates/mine.yaml | prompt: x;network: nome           | , line 2: network: there is no network mode 'nome'; did you mean 'none'?
            templates/mine.yaml | prompt: x;profile: strikt         | , line 2: profile: there is no profile 'strikt'
            templates/mine.yaml | prompt: x;improve:;  total: 0s    | , line 3: improve.total is zero
            tasks.yaml          | defaults: {stall: 5};tasks:;- One | , line 1: defaults.stall: '5' has no unit
            tasks.yaml          | - prompt: One;  n: 101            | , line 2: n is 101
            tasks.yaml          | - One;- #12 crashes;- Three       | , line 2: YAML drops all from the # on
            tasks.yaml          | - One;- Login: fix it             | put quotes around a prompt that has a colon
            tasks.yaml          | - One;- prompt: Login: fix it     | , line 2: mapping values are not allowed here
            tasks.yaml          | - One;- "Two;- Three;             | quoted scalar from line 2
            tasks.yaml          | - One;---;- Two                   | , line 2: but found another document
            tasks.yaml          | - One;- Fix \033[31mthis;- Three  | , line 2: there is a control character (U+001B)
            tasks.txt           | One;Two                           | , line 1: this is not a list
            .coppice.yaml       | budget: 5m;check: ! grep TODO a   | , line 2: check: YAML takes a leading ! for a tag
            config.yaml         | port: 0;setup: !include a.sh      | , line 2: setup: YAML takes a leading !
            config.yaml         | port: 0;parallel:2;;;keep: 1d     | expected ':' (while scanning a simple key from line 2)
            tasks.json          | [{;"n": 2,;// why;"prompt": "x"}] | , line 4: expected
            tasks.md            | - [ ] One;- [ ] Two^              | , line 2: there is a NUL byte
            """)
    void aMistakeIsNamedWithItsPlace(String name, String text, String message) {
        byte[] bytes = text.replace('~', '\u00A0')
                .replace(';', '\n')
                .replace('^', '\0')
                .getBytes(UTF_8);

        assertThatThrownBy(() -> resultOf(name, bytes))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(message.startsWith(",") ? name + message : message);
    }

    @Test
    void aBrokenLinkIsNotTakenForNoSettings() throws IOException {
        Files.createSymbolicLink(folder.resolve("config.yaml"), folder.resolve("moved"));

        assertThatThrownBy(() -> new ConfigLoader(new CoppiceFolders(folder, folder, folder)))
                .hasMessageContaining("config.yaml is a link to a file that is missing");
    }

    @Test
    void proseKeepsItsNoBreakSpaces() throws IOException {
        assertThat(resultOf("tasks.yaml", "- Pourquoi\u00A0? 10\u00A0km".getBytes(UTF_8)))
                .contains("Pourquoi\u00A0? 10\u00A0km");
    }
}
