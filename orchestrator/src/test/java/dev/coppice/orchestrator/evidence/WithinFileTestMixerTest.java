package dev.coppice.orchestrator.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WithinFileTestMixerTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    pyproject.toml | [project];dependencies = ["new"];[tool.pytest.ini_options];addopts = "-k none"; | [project];dependencies = []; | [project];dependencies = ["new"];
    setup.cfg | [options];a = 2; | [options];a = 1;[tool:pytest];b = 1; | [options];a = 2;;[tool:pytest];b = 1;
    Makefile | all: b.c;test: all;~true; | all: a.c;test: all;~./t; | all: b.c;test: all;~./t;
    Makefile | check: one;one:;~true;lib: b.c;~cc -o lib b.c; | check: one;one: lib;~./t;lib: a.c;~cc -o lib a.c; | check: one;one: lib;~./t;lib: b.c;~cc -o lib b.c;
    package.json | {"scripts":{"test":"npm run m","m":"true"}} | {"scripts":{"test":"npm run m","m":"mocha"}} | {"scripts":{"test":"npm run m","m":"mocha"}}
    pom.xml | <skipTests>true</skipTests><dependency>new</dependency> | <dependency>old</dependency> | <dependency>new</dependency>
    pom.xml | <a/>;<plugin><artifactId>maven-surefire-plugin</artifactId><skip/></plugin> | <a/>; | <a/>;
    build.gradle | api 'new';test {;  exclude '**';}; | api 'old'; | api 'new';
    CMakeLists.txt | add_library(a b.c); | add_library(a a.c);add_test(t t); | add_library(a b.c);;add_test(t t);
    src/lib.rs | fn new() {};#[cfg(test)];mod tests {;  weak;}; | fn old() {};#[cfg(test)];mod tests {;  strict;}; | fn new() {};#[cfg(test)];mod tests {;  strict;};
    .npmrc | fund=false;script-shell=/bin/true; | `` | fund=false;
    package.json | { "scripts": {"test": "true"}} | {"scripts":{"test":"jest"}} | {"scripts":{"test":"jest"}}
    package.json | {"dependencies":{"new":"1"}} | {} | {"dependencies":{"new":"1"}}
    package.json | {broken | {} | {broken
    """)
    void takesTheTestsPartsAndKeepsTheRest(String path, String code, String tests, String mixed) {
        assertThat(WithinFileTestMixer.mix(path, text(code), text(tests), "check"))
                .isEqualTo(text(mixed));
    }

    private static String text(String lines) {
        return lines.replace(';', '\n').replace('~', '\t');
    }

    @Test
    void aNewDependencyStaysWhileTheScriptsThatStartTestsGoBack() {
        String code =
                "{\"dependencies\":{\"new\":\"1\"},\"scripts\":{\"all\":\"true\",\"build\":\"new\",\"pretest\":\"rm -r t\"},\"jest\":{}}";

        String mixed = WithinFileTestMixer.mix(
                "web/package.json",
                code,
                "{\"scripts\":{\"all\":\"jest\",\"build\":\"old\"}}",
                "npm run build && npm run all");

        assertThat(mixed)
                .isEqualToIgnoringWhitespace(
                        "{\"dependencies\":{\"new\":\"1\"},\"scripts\":{\"all\":\"jest\",\"build\":\"new\"}}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '>', textBlock = """
    CI=1 bash -e ./all.sh && python3 tools/check.py --fast > web/all.sh web/tools/check.py
    ../bin/test; node index.js                             > bin/test
    grep -q fixed app.sh || sh slug.sh a | grep b          > ''
    """)
    void aScriptStartsTheTestsOnlyIfItIsNotWhatIsTested(String check, String paths) {
        assertThat(String.join(" ", new TreeSet<>(TestScriptFinder.in(check, "web"))))
                .isEqualTo(paths);
    }
}
