package dev.coppice.e2e.repositories;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Overlays;
import dev.coppice.e2e.harness.Repository;
import dev.coppice.e2e.harness.ScriptPause;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** With {@code overlayTrees}. Where this machine has no overlays, the same work must succeed on plain checkouts. */
class OverlayTest {
    private static final String MANY_FILES = """
            mkdir many few; for n in $(seq 1000); do echo $n >many/$n; done; echo a >few/a; ln -s few link
            printf 'deps\\n.env\\n' >.gitignore; echo 1 >package-lock.json; git add -A; git commit -qm many""";
    private static final String FILE_SYSTEM = "stat -f -c %T . >kind\n";

    private static Installation user;
    private static boolean overlays;

    @BeforeAll
    static void install() {
        user = new Installation(Account.ORDINARY).configure("overlayTrees: true\nsandbox: {include: [.env]}");
        overlays = Overlays.workFor(user);
    }

    @AfterAll
    static void remove() {
        user.close();
    }

    private static Repository large(String name) {
        user.coppice("clean").ok();
        Repository repository = user.emptyRepository(name);
        repository.sh(MANY_FILES);
        return repository;
    }

    private static void assertSharedCheckouts(int count) {
        assertThat(user.exec(
                                "sh",
                                "-c",
                                "ls -d \"$0\"/attempts/shared/*/ready/*/users",
                                user.data().toString())
                        .out())
                .hasLineCount(overlays ? count : 0);
    }

    @Test
    void attemptsShareOneCheckoutAndNoneSeesAnothersWork() {
        Repository repository = large("shared");
        repository.write("few/.env", "mine\n");

        JsonNode task = user.awaitEnd(repository.submit("set -e\n" + FILE_SYSTEM + """
                test -z "$(git status --porcelain -uno)" -a ! -e deps; grep mine few/.env; grep -x 1 many/1
                git branch --show-current | grep ^coppice/
                echo more >>many/1; rm many/2 link; chmod +x many/3; mv few other; rm other/.env; git commit -qam edited
                mkdir deps; chmod 000 many .""", "attempts", 4));

        assertThat(Json.ofAttempts(task, "state"))
                .as(task.toString())
                .hasSize(4)
                .containsOnly("done");
        for (JsonNode attempt : task.path("attempts")) {
            assertThat(repository.changed(attempt))
                    .containsExactly("few/a", "kind", "link", "many/1", "many/2", "many/3", "other/a");
            assertThat(repository.read(attempt, "kind").equals("overlayfs")).isEqualTo(overlays);
        }
        repository.done("test -z \"$(git status --porcelain)\" -a ! -e deps; grep -x 1 many/1; touch later");
        assertSharedCheckouts(1);
    }

    @Test
    void aNearBaseUsesTheSameCheckoutAndAFarOneGetsItsOwn() {
        Repository repository = large("bases");
        repository.done("touch first");

        repository.sh("git rm -qr few link; echo new >many/3; echo file >few; git add -A; git commit -qm near");
        JsonNode near = repository.done("test ! -L link; cat few many/3 >seen");
        assertThat(repository.changed(near)).containsExactly("seen");
        assertThat(repository.read(near, "seen")).isEqualTo("file\nnew");
        assertSharedCheckouts(1);

        repository.commit(".gitattributes", "many/* text eol=crlf\n");
        assertThat(repository.changed(repository.done("grep -q $'\\r' many/9; touch far")))
                .containsExactly("far");
        assertSharedCheckouts(2);

        user.coppice("clean").ok();
        assertSharedCheckouts(0);
    }

    @Test
    void anIncludedFileBringsBackNothingOfAFolderThatTheBaseDeleted() {
        Repository repository = large("deleted");
        repository.write("few/.env", "mine\n");
        repository.done("touch first");
        repository.sh("git rm -qr few; git commit -qm fewer");

        JsonNode attempt = repository.done("ls -A few >seen");

        assertThat(repository.changed(attempt)).containsExactly("seen");
        assertThat(repository.read(attempt, "seen")).isEqualTo(".env");
    }

    @Test
    void theCheckoutStaysBeneathAnAttemptThroughACleanARestartAndAReply() {
        Repository repository = large("lasting");
        String id = repository.submit(
                "echo 1 >>few/a; mkdir -p deps; echo 1 >>deps/turns; cp deps/turns many/7; " + ScriptPause.HOLD,
                "check",
                "rm -r many");
        new ScriptPause(user).await(1);
        user.coppice("clean").ok();
        user.killServer();
        new ScriptPause(user).release(1);
        user.coppice("wait", id).ok();

        user.coppice("reply", id, "cat few/a deps/turns many/7 many/8 >seen").ok();

        JsonNode attempt = user.awaitEnd(id).at("/attempts/0");
        assertThat(repository.changed(attempt)).containsExactly("few/a", "many/7", "seen");
        assertThat(repository.read(attempt, "seen")).isEqualTo("a\n1\n1\n1\n8");
    }

    @Test
    void setupRunsOnceAndSubmodulesAreFilledIn() {
        Repository repository = large("setup");
        repository.sh("git -c protocol.file.allow=always submodule -q add ../project lib; git commit -qm lib");
        String setup = "mkdir -p deps many/deps; cat /proc/sys/kernel/random/uuid | tee deps/id ~/id >many/deps/id";
        String script = "cat deps/id ~/id many/deps/id many/5 lib/README.md >seen; echo spoiled >deps/id";

        List<JsonNode> attempts =
                List.of(repository.done(script, "setup", setup), repository.done(script, "setup", setup));

        assertThat(repository.changed(attempts.get(1))).containsExactly("seen");
        assertThat(repository.read(attempts.get(1), "seen"))
                .isEqualTo(repository.read(attempts.get(0), "seen"))
                .endsWith("\n5\nA project.");
    }

    @Test
    void theCheckoutStaysBeneathAWorktreeThatIsTheOnlyCopyOfSomeWork() {
        Repository repository = large("only-copy");
        repository.sh("git -c protocol.file.allow=always submodule -q add ../project lib; git commit -qm lib");
        JsonNode attempt = repository.done("rm -rf .git/*; touch saved lib/unsaved");
        assertThat(repository.changed(attempt)).containsExactly("saved");

        user.coppice("clean").ok();
        assertSharedCheckouts(1);

        user.coppice("discard", attempt.path("id").asText()).ok();
        user.coppice("clean").ok();
        assertSharedCheckouts(0);
    }

    @Test
    void withoutOverlaysTheCheckoutIsPlainAndTheAttemptSaysSo() {
        try (Installation old = new Installation().configure("overlayTrees: true")) {
            Overlays.disableFor(old);
            old.repository().sh(MANY_FILES);

            JsonNode attempt = old.repository().done("git mv few other");

            assertThat(attempt.path("warnings").toString()).contains("plain checkout", "coppice doctor");
        }
    }
}
