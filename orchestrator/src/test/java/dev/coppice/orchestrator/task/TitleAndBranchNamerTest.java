package dev.coppice.orchestrator.task;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TitleAndBranchNamerTest {
    @ParameterizedTest
    @CsvSource({
        "Fix login, coppice/12.1-fix-login",
        "Café: déjà vu!, coppice/12.1-cafe-deja-vu",
        "../../HEAD.lock, coppice/12.1-head-lock",
        "Größe ändern, coppice/12.1-grosse-andern",
        "修正, coppice/12.1-task",
        "Upgrade every single dependency of the payment service, coppice/12.1-upgrade-every-single-dependency-of-the"
    })
    void makesReadableBranchNames(String title, String branch) {
        assertThat(TitleAndBranchNamer.branch(new AttemptId(12, 1), title)).isEqualTo(branch);
    }

    @Test
    void takesTheTitleFromTheFirstLineThatSaysSomething() {
        assertThat(TitleAndBranchNamer.title("#!/bin/bash\n\n# Bump \u001b[31mlodash\nnpm update"))
                .isEqualTo("Bump lodash");
    }

    @Property(seed = "1", tries = 200)
    void anIdReadsBackAsItIsWritten(
            @ForAll @LongRange(min = 1, max = 999_999_999_999L) long task,
            @ForAll @IntRange(min = 1, max = 1000) int number) {
        AttemptId id = new AttemptId(task, number);

        assertThat(TaskReference.parse(" " + id + "\n")).contains(new TaskReference(task, number));
        assertThat(TaskReference.parse(id + ".1")).isEmpty();
    }

    @Property(seed = "1")
    void aBranchNameIsShortAndNamesItsAttempt(@ForAll("titles") String title) {
        assertThat(TitleAndBranchNamer.branch(new AttemptId(12, 1), title))
                .matches("coppice/12\\.1(-[a-z0-9]+)+")
                .hasSizeLessThanOrEqualTo("coppice/12.1-".length() + 40);
    }

    @Provide
    Arbitrary<String> titles() {
        return Arbitraries.of(
                        "a", "Fix", "-", " ", "..", "/", ".lock", "@{", "é", "ß", "ﬃ", "İ", "修", "🎉", "x".repeat(39))
                .list()
                .ofMaxSize(30)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "1")
    void everyPromptGivesABranchNameThatGitTakes(@ForAll String prompt) {
        String branch = TitleAndBranchNamer.branch(new AttemptId(1, 1), TitleAndBranchNamer.title(prompt));

        assertThat(org.eclipse.jgit.lib.Repository.isValidRefName("refs/heads/" + branch))
                .isTrue();
    }
}
