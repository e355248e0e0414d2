package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.execution.PreviewServers;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.webui.page.PageRenderer;
import dev.coppice.webui.view.PreviewWaitingPage;
import dev.coppice.worker.output.TerminalText;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;

/** Where a Preview link leads. The link names the commit, so another site cannot start one. */
public record PreviewPageRoutes(PreviewServers previews) implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.get("/tasks/:id/preview").handler(PageResponse.from(this::show));
    }

    private PageResponse show(RoutingContext context) throws IOException {
        String id = context.pathParam("id");
        try {
            return PageResponse.ok(PageRenderer.preview(
                    page(id, previews.open(id, context.request().getParam("commit", "")))));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        }
    }

    private static PreviewWaitingPage page(String id, PreviewServers.Status status) {
        if (status instanceof PreviewServers.Status.Up up) {
            return new PreviewWaitingPage(id, "Opening it.", "", "0; url=" + up.url());
        }
        if (status instanceof PreviewServers.Status.Starting starting) {
            return new PreviewWaitingPage(
                    id,
                    "Starting it in a sandbox. It opens once port " + starting.port() + " answers.",
                    TerminalText.plain(starting.output()),
                    "1");
        }
        PreviewServers.Status.Failed failed = (PreviewServers.Status.Failed) status;
        return new PreviewWaitingPage(
                id,
                "It did not start: " + TerminalText.plain(failed.reason()) + ". Reload to try again.",
                TerminalText.plain(failed.output()),
                null);
    }
}
