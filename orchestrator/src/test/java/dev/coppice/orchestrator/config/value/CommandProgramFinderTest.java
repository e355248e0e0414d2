package dev.coppice.orchestrator.config.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.process.ProgramFinder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandProgramFinderTest {
    @ParameterizedTest
    @CsvSource(delimiter = '%', quoteCharacter = '`', textBlock = """
        absent sync && CI=1 other test 2>&1 | cat % [absent, other]
        cd api; ./gradlew test; .venv/bin/pytest; bin/test % []
        sh -c 'absent; other' && echo "a; b" % []
        . .venv/bin/activate && absent % []
        for a in b; do absent; done % [absent]
        """)
    void findsOnlyWhatIsSurelyMissing(String command, String missing) {
        assertThat(CommandProgramFinder.missing(command, ProgramFinder.SYSTEM_PATH))
                .hasToString(missing);
    }
}
