package dev.coppice.e2e.landing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.Waiting;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Coppice's own refs go when their task is dealt with, and no sooner. */
class OwnRefsTest {
    private static final String STASH = "echo $COPPICE_ATTEMPT >stashed; git stash -uq; ";
    private static final String OBJECTS =
            "git reflog expire --expire=now --all; git gc -q --prune=now; git cat-file --batch-all-objects --batch";

    @AutoClose
    static final Installation USER = new Installation();

    private final Project project = Project.of(USER);

    private String refs() {
        return project.sh("git for-each-ref --format='%(refname)' refs/coppice");
    }

    @Test
    void nothingOfADiscardedTaskOutlivesAGc() {
        project.sh("echo private-draft >draft");
        String id = project.run(STASH + "echo agent >README.md", "dirty", true);
        project.sh("rm draft; echo user >README.md; git commit -qam Mine");
        project.resolve(id, "echo both >README.md");
        assertThat(refs()).contains("refs/coppice/base/", "refs/coppice/aside/");

        USER.coppice("discard", id).ok();

        assertThat(refs()).isEmpty();
        assertThat(project.sh(OBJECTS + " | tr -cd '[:print:]'")).doesNotContain("private-draft");
        USER.api("POST", "/tasks/" + id + "/retry", "");
        assertThat(USER.awaitEnd(id.replace(".1", "")).at("/attempts/1/reason").asText())
                .contains("is no longer in", "queue the task again");
    }

    @Test
    void aBaseStaysWhileAnyTaskNeedsIt() {
        String accepted = project.run(STASH + "echo 1 >one");
        String merged = project.run("echo 2 >two");

        project.accept(accepted);
        Waiting.eventually().until(() -> !refs().contains("aside"));
        Waiting.eventually().until(() -> !refs().contains("arriving"));
        assertThat(refs()).hasLineCount(1);

        project.sh("git merge -q --no-edit "
                + project.attempt(merged).path("branch").asText());
        Waiting.eventually().until(() -> refs().isEmpty());
    }

    @Test
    void cleanSparesAStashThatIsAllThereIs() {
        project.sh("echo draft >draft");
        String id = project.run(STASH + "true", "dirty", true);

        USER.coppice("clean").ok();
        assertThat(refs()).hasLineCount(1).startsWith("refs/coppice/aside/");

        USER.coppice("discard", id).ok();
        assertThat(refs()).isEmpty();
    }

    @Test
    void anotherDataFolderKeepsItsBranchesAndRefs() {
        try (Installation first = new Installation();
                Installation second = new Installation()) {
            Project one = Project.of(first);
            Project other =
                    new Project(second, new Repository(second, one.repository().path()));
            JsonNode theirs = one.attempt(one.run(STASH + "echo 1 >one", "title", "Same"));
            String before = one.sh("git for-each-ref");

            String following = other.run(
                    "echo 2 >two",
                    "title",
                    "Same",
                    "base",
                    theirs.path("branch").asText());
            String beside = other.run("echo 3 >three");
            assertThat(following).isEqualTo(theirs.path("id").asText());
            second.coppice("discard", following).ok();
            second.coppice("discard", beside).ok();

            assertThat(one.sh("git for-each-ref")).isEqualTo(before);
        }
    }
}
