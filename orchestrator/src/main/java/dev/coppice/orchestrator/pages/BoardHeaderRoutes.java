package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.DeliveryFailureJson;
import dev.coppice.orchestrator.api.FleetJson;
import dev.coppice.orchestrator.api.QueueJson;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.orchestrator.notify.Notifier;
import dev.coppice.orchestrator.scheduler.QueueControls;
import dev.coppice.webui.view.FleetView;
import dev.coppice.webui.view.QueueView;
import dev.coppice.webui.view.StateBadge;
import dev.coppice.worker.output.TerminalText;
import io.vertx.ext.web.Router;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The head of the board: the queue's figures, the workers, and Pause and Resume. */
public record BoardHeaderRoutes(
        QueueControls controls,
        ConfigLoader settings,
        Notifier notifier,
        Supplier<FleetJson> fleet,
        Supplier<List<String>> forgeProblems)
        implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.post("/queue/pause").handler(PageResponse.from(context -> {
            controls.pause();
            return new PageResponse.Done();
        }));
        router.post("/queue/resume").handler(PageResponse.from(context -> {
            controls.resume(Map.of());
            return new PageResponse.Done();
        }));
    }

    QueueView view(boolean refused) {
        QueueJson queue = controls.queue();
        List<DeliveryFailureJson> failed = notifier.failures();
        return new QueueView(
                queue.paused(),
                refused,
                queue.reason(),
                queue.running(),
                queue.queued() + queue.waiting(),
                queue.spentTodayUsd(),
                settings.current().dailyCost(),
                queue.diskBytes(),
                queue.freeBytes(),
                failed.isEmpty()
                        ? null
                        : new QueueView.Undelivered(
                                failed.size(),
                                failed.get(0).channel(),
                                TerminalText.line(failed.get(0).error(), 200)),
                view(fleet.get()),
                forgeProblems.get());
    }

    private static FleetView view(FleetJson fleet) {
        return new FleetView(
                fleet.workers().stream()
                        .map(worker -> new FleetView.Worker(
                                worker.name(),
                                StateBadge.of(worker.state().label()),
                                String.join(", ", worker.labels()),
                                worker.running(),
                                worker.slots()))
                        .toList(),
                fleet.troubles());
    }
}
