package dev.coppice.webui.page;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.webui.view.AttemptView;
import dev.coppice.webui.view.BoardPage;
import dev.coppice.webui.view.DiffPage;
import dev.coppice.webui.view.FileLines;
import dev.coppice.webui.view.FormPage;
import dev.coppice.webui.view.ProblemPage;
import dev.coppice.webui.view.State;
import dev.coppice.webui.view.TaskPage;
import dev.coppice.webui.view.TaskView;
import dev.coppice.webui.view.Wording;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HtmlTest {
    private static final String TEXT = "\"><blink>";
    private static final AttemptView ATTEMPT = new AttemptView(
            "1.1",
            TEXT,
            new State("check_failed"),
            true,
            TEXT,
            null,
            Duration.ofSeconds(75),
            TEXT,
            new AttemptView.Changes(1, 2, 3),
            null,
            null,
            TEXT,
            TEXT,
            new AttemptView.Check(false, 1, TEXT),
            List.of(new AttemptView.Note("Refused hosts", AttemptView.Weight.WARNING, List.of(TEXT))));
    private static final TaskView TASK = new TaskView(
            "1",
            TEXT,
            TEXT,
            TEXT,
            "a".repeat(40),
            TEXT,
            Duration.ofMinutes(30),
            TEXT,
            TEXT,
            TEXT,
            "host",
            Instant.EPOCH,
            List.of(TEXT),
            List.of(ATTEMPT, ATTEMPT));

    private final String board = Html.board(new BoardPage(
            TEXT, "", false, List.of(new BoardPage.Group("finished", "Finished", 1, List.of(TASK), "1"))));
    private final String task = Html.task(new TaskPage(TASK, ATTEMPT));
    private final String diff = Html.diff(new DiffPage(
            TASK,
            ATTEMPT,
            "",
            false,
            1,
            1,
            1,
            List.of(new DiffPage.File(0, "renamed", TEXT, TEXT, 1, 1, List.of(), "", true))));

    @Test
    void textStaysTextAndNothingIsInlineOrForeign() {
        FileLines.Line line =
                new FileLines.Line(1, List.of(new FileLines.Span(TEXT, true), new FileLines.Span(TEXT, false)), "");
        String lines = Html.fileLines(new FileLines(
                false, List.of(new FileLines.Hunk(0, List.of(new FileLines.Row(true, line, line)))), false));
        String form = Html.form(new FormPage(
                Map.of("prompt", List.of(TEXT), "repo", List.of(TEXT)), List.of(TEXT), List.of(TEXT), TEXT));

        assertThat(List.of(board, task, diff, lines, form, Html.problem(new ProblemPage("No", TEXT))))
                .allSatisfy(html -> assertThat(html)
                        .contains("&lt;blink")
                        .doesNotContain("<blink", "<style", " style=", "://")
                        .doesNotContainPattern("<script(?![^>]* src=)"));
    }

    @Test
    void hostNetworkIsFlaggedWhereverATaskIsShown() {
        assertThat(List.of(board, task, diff)).allMatch(html -> html.contains(">host network<"));
    }

    @Test
    void unknownAndTinyCostsAreNotZero() {
        assertThat(task).contains("<dt>Cost</dt><dd>unknown<", "<dt>Tokens</dt><dd>unknown<");
        assertThat(Wording.cost(0.001)).isEqualTo("<$0.01");
        assertThat(Wording.cost(0.0)).isEqualTo("$0.00");
    }

    @Test
    void anEmptyBoardTeachesTheFirstCommand() {
        assertThat(Html.board(new BoardPage("", "", false, List.of()))).contains("coppice add");
        assertThat(board).doesNotContain("coppice add");
    }

    @Test
    void assetsAreFoundByPlainNamesOnly() {
        assertThat(Assets.find("htmx.js")).isPresent();
        assertThat(Assets.find("missing.js")).isEmpty();
        assertThat(Assets.find("../assets/base.css")).isEmpty();
    }
}
