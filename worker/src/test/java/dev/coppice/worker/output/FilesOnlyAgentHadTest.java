package dev.coppice.worker.output;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilesOnlyAgentHadTest {
    private static final FilesOnlyAgentHad ABSENT = FilesOnlyAgentHad.of(
            "app/local_settings.py\n.env\nnode_modules/pad/index.js\nnode_modules/pad/a.js\ntarget/Shop.class\ndata.json\n");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    pytest | ModuleNotFoundError: No module named 'app.local_settings' | [app/local_settings.py]
    npm test | Error: Cannot find module 'pad' | [node_modules/pad]
    make | cat: .env: No such file or directory | [.env]
    test -f data.json | `` | [data.json]
    mvn test | cannot find symbol Shop | []
    make | the data is wrong | []
    """)
    void namesWhatAFailureAskedFor(String command, String output, String named) {
        assertThat(ABSENT.askedFor(command, output)).hasToString(named);
    }
}
