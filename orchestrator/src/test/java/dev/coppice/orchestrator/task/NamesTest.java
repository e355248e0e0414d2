package dev.coppice.orchestrator.task;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamesTest {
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
        assertThat(Names.branch(new AttemptId(12, 1), title)).isEqualTo(branch);
    }

    @Test
    void takesTheTitleFromTheFirstLineThatSaysSomething() {
        assertThat(Names.title("#!/bin/bash\n\n# Bump \u001b[31mlodash\nnpm update"))
                .isEqualTo("Bump lodash");
    }

    @Property(seed = "1")
    void everyPromptGivesABranchNameThatGitTakes(@ForAll String prompt) {
        String branch = Names.branch(new AttemptId(1, 1), Names.title(prompt));

        assertThat(org.eclipse.jgit.lib.Repository.isValidRefName("refs/heads/" + branch))
                .isTrue();
    }
}
