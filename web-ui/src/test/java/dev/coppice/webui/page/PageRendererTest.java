package dev.coppice.webui.page;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.webui.view.AttemptView;
import dev.coppice.webui.view.BoardPage;
import dev.coppice.webui.view.BoardTimeline;
import dev.coppice.webui.view.ChangeToAcceptView;
import dev.coppice.webui.view.DiffPage;
import dev.coppice.webui.view.FileDiffView;
import dev.coppice.webui.view.FleetView;
import dev.coppice.webui.view.PageFormat;
import dev.coppice.webui.view.ProblemPage;
import dev.coppice.webui.view.QueueView;
import dev.coppice.webui.view.ScheduleView;
import dev.coppice.webui.view.SchedulesPage;
import dev.coppice.webui.view.StateBadge;
import dev.coppice.webui.view.TaskFormPage;
import dev.coppice.webui.view.TaskPage;
import dev.coppice.webui.view.TaskView;
import dev.coppice.webui.view.TurnView;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PageRendererTest {
    private static final String TEXT = "\"><blink>";
    private static final AttemptView ATTEMPT = new AttemptView(
            "1.1",
            TEXT,
            StateBadge.CHECK_FAILED,
            true,
            false,
            TEXT + "`" + TEXT + "`",
            Instant.EPOCH,
            2,
            new AttemptView.Review(StateBadge.CONFLICT, TEXT, TEXT),
            null,
            Duration.ofSeconds(75),
            TEXT,
            new AttemptView.Changes(1, 2, 3),
            null,
            null,
            false,
            TEXT,
            TEXT,
            TEXT,
            new AttemptView.Check(false, 1, TEXT),
            List.of(new AttemptView.Note("Refused hosts", AttemptView.Weight.WARNING, List.of(TEXT))));
    private static final TaskView TASK = new TaskView(
            "1",
            TEXT,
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
            List.of(new TaskView.Setting("After", TEXT)),
            Instant.EPOCH,
            List.of(TEXT),
            List.of(ATTEMPT, ATTEMPT),
            null);
    private static final QueueView QUEUE = new QueueView(
            false,
            false,
            TEXT,
            0,
            0,
            1.5,
            20.0,
            1,
            2,
            new QueueView.Undelivered(1, TEXT, TEXT),
            new FleetView(List.of(new FleetView.Worker(TEXT, StateBadge.READY, TEXT, 1, 2)), List.of(TEXT)),
            List.of(TEXT));
    private static final BoardTimeline TIMELINE = BoardTimeline.of(
            List.of(new BoardTimeline.Run("1.1", TEXT, TEXT, ATTEMPT.state(), true, Instant.EPOCH, Instant.EPOCH)),
            Instant.EPOCH,
            false);

    private final String board = PageRenderer.board(new BoardPage(
            TEXT,
            "",
            false,
            List.of(new BoardPage.Group("finished", "Finished", 1, List.of(TASK), "1")),
            QUEUE,
            TIMELINE,
            List.of(TASK),
            1,
            Map.of("1", TEXT),
            List.of(new BoardPage.RefusedSchedule("1", TEXT, TEXT)),
            Map.of(),
            List.of(new BoardPage.Landing("1", TEXT))));
    private final String task =
            PageRenderer.task(new TaskPage(TASK, ATTEMPT, List.of(turn(1, true), turn(2, false)), List.of()));

    private static TurnView turn(int number, boolean markdown) {
        return new TurnView(
                number,
                "Reply",
                TEXT,
                ATTEMPT.state(),
                true,
                TEXT,
                Instant.EPOCH,
                Duration.ZERO,
                null,
                false,
                TEXT,
                markdown,
                List.of(new TurnView.Commit(TEXT, TEXT)),
                TEXT,
                ATTEMPT.check(),
                null);
    }

    private final String diff = PageRenderer.diff(new DiffPage(
            TASK,
            ATTEMPT,
            true,
            new ChangeToAcceptView(TEXT, TEXT, TEXT + TEXT, List.of(TEXT)),
            TEXT,
            TEXT,
            TEXT,
            "",
            false,
            1,
            1,
            1,
            List.of(new DiffPage.File(0, "renamed", TEXT, TEXT, 1, 1, List.of(), "", true)),
            List.of(new DiffPage.Finding(TEXT, 1, true, TEXT)),
            List.of(TEXT)));

    @Test
    void textStaysTextAndNothingIsInlineOrForeign() {
        FileDiffView.Line line = new FileDiffView.Line(
                1, List.of(new FileDiffView.Span(TEXT, true), new FileDiffView.Span(TEXT, false)), "");
        String lines = PageRenderer.fileLines(new FileDiffView(
                false, List.of(new FileDiffView.Hunk(0, List.of(new FileDiffView.Row(true, line, line)))), false));
        String form = PageRenderer.form(new TaskFormPage(
                true,
                TEXT,
                Map.of("prompt", List.of(TEXT), "repo", List.of(TEXT)),
                List.of(new TaskFormPage.Agent(TEXT, true)),
                List.of(new TaskFormPage.Template(TEXT, TEXT, List.of(new TaskFormPage.Parameter(TEXT, TEXT, TEXT)))),
                List.of(TEXT),
                Map.of("repo", TEXT),
                List.of(new TaskFormPage.Field(TEXT, TEXT, TEXT, TEXT, false, List.of(TEXT))),
                List.of(new TaskFormPage.Field(TEXT, TEXT, TEXT, TEXT, true, List.of())),
                TEXT));
        String schedules = PageRenderer.schedules(new SchedulesPage(
                List.of(new ScheduleView(
                        "1",
                        TEXT,
                        TEXT,
                        TEXT,
                        List.of(new TaskView.Setting(TEXT, TEXT)),
                        TEXT,
                        TEXT,
                        List.of(Instant.EPOCH),
                        "1",
                        TEXT)),
                List.of(TEXT)));

        assertThat(List.of(
                        board, task, diff, lines, form, schedules, PageRenderer.problem(new ProblemPage("No", TEXT))))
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
        assertThat(PageFormat.cost(0.001)).isEqualTo("<$0.01");
        assertThat(PageFormat.cost(0.0)).isEqualTo("$0.00");
    }

    @Test
    void whatWaitsSaysUntilWhenAndSpendingIsShownAgainstItsCap() {
        assertThat(board).containsPattern("until <time datetime=\"1970").containsPattern("\\$1.50 .*of \\$20.00");
        assertThat(task).contains("<dt>Goes on</dt>");
    }

    @Test
    void anEmptyBoardTeachesTheFirstCommand() {
        assertThat(PageRenderer.board(new BoardPage(
                        "", "", false, List.of(), QUEUE, null, List.of(), 0, Map.of(), List.of(), Map.of(), List.of())))
                .contains("coppice add");
        assertThat(board).doesNotContain("coppice add");
    }

    @Test
    void theBoardNamesAScheduleThatWasRefused() {
        assertThat(board).containsPattern("data-schedule=\"1\".*queued nothing");
    }

    @Test
    void assetsAreFoundByPlainNamesOnly() {
        assertThat(Assets.find("htmx.js")).isPresent();
        assertThat(Assets.find("missing.js")).isEmpty();
        assertThat(Assets.find("../assets/base.css")).isEmpty();
    }
}
