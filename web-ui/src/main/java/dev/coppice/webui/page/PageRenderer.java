package dev.coppice.webui.page;

import dev.coppice.webui.view.BoardPage;
import dev.coppice.webui.view.ComparePage;
import dev.coppice.webui.view.DiffPage;
import dev.coppice.webui.view.FileDiffView;
import dev.coppice.webui.view.PreviewWaitingPage;
import dev.coppice.webui.view.ProblemPage;
import dev.coppice.webui.view.SchedulesPage;
import dev.coppice.webui.view.ScoreboardRowView;
import dev.coppice.webui.view.TaskFormPage;
import dev.coppice.webui.view.TaskPage;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import java.util.List;

/** Renders view records as pages, or as the parts of pages that are fetched again. All text is escaped. */
public final class PageRenderer {
    public static final String CONTENT_TYPE = "text/html; charset=utf-8";

    private static final TemplateEngine ENGINE = TemplateEngine.createPrecompiled(ContentType.Html);

    private PageRenderer() {}

    public static String signIn(boolean wrongToken) {
        return render("signIn", wrongToken);
    }

    /** The same for every address and visitor. Its script fetches the page itself. */
    public static String loader() {
        return render("loader", Assets.url("loader.js"));
    }

    public static String board(BoardPage view) {
        return render("board", view);
    }

    public static String task(TaskPage view) {
        return render("task", view);
    }

    public static String schedules(SchedulesPage view) {
        return render("schedules", view);
    }

    public static String scoreboard(List<ScoreboardRowView> view) {
        return render("scoreboard", view);
    }

    public static String form(TaskFormPage view) {
        return render("form", view);
    }

    public static String diff(DiffPage view) {
        return render("diff", view);
    }

    public static String compare(ComparePage view) {
        return render("compare", view);
    }

    public static String fileLines(FileDiffView view) {
        return render("fileLines", view);
    }

    public static String preview(PreviewWaitingPage view) {
        return render("preview", view);
    }

    public static String problem(ProblemPage view) {
        return render("problem", view);
    }

    private static String render(String template, Object view) {
        StringOutput output = new StringOutput();
        ENGINE.render(template + ".jte", view, output);
        return output.toString();
    }
}
