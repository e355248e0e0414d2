package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.api.FleetJson;
import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.config.Settings;
import dev.coppice.orchestrator.doctor.Doctor;
import dev.coppice.orchestrator.keys.Keyring;
import dev.coppice.orchestrator.landing.Cleanup;
import dev.coppice.orchestrator.landing.Landings;
import dev.coppice.orchestrator.landing.OpenedWorktrees;
import dev.coppice.orchestrator.notify.Notifier;
import dev.coppice.orchestrator.queue.Changes;
import dev.coppice.orchestrator.queue.Controls;
import dev.coppice.orchestrator.queue.Submissions;
import dev.coppice.orchestrator.queue.Tasks;
import dev.coppice.orchestrator.queue.Vitals;
import dev.coppice.orchestrator.review.Comparisons;
import dev.coppice.orchestrator.review.PendingChanges;
import dev.coppice.orchestrator.schedule.Schedules;
import java.nio.file.Path;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What routes can call. Nearly all of it blocks, so it is called through {@link Replies}.
 *
 * @param logs finds an attempt's log file: the raw one, or the readable one
 */
public record Services(
        Tasks tasks,
        Submissions submissions,
        Controls controls,
        Vitals vitals,
        Changes changes,
        Settings settings,
        Keyring keyring,
        Doctor doctor,
        Notifier notifier,
        Comparisons comparisons,
        PendingChanges pending,
        Schedules schedules,
        Landings landings,
        OpenedWorktrees opened,
        Cleanup cleanup,
        Supplier<FleetJson> fleet,
        BiFunction<String, Boolean, Path> logs,
        Supplier<ServerInfo> info,
        Consumer<Boolean> stop) {

    /** Ends what runs or lands under this id. Landings come first, since they need no room on the disk. */
    public TaskJson cancel(String id) {
        landings.cancel(id);
        return controls.cancel(id);
    }
}
