package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.worker.spec.NetworkMode;
import java.util.Objects;
import java.util.function.LongPredicate;

/** Keeps a caller that may neither land work nor widen a sandbox from doing so through a task of the user's. */
public record RestrictedCallerGuard(ConfigLoader settings, LongPredicate pushesReplies) {
    /** Blocks. */
    public void requireAllowed(Task task) {
        TaskOptions options = task.options();
        if (options.land() || options.pullRequest() || pushesReplies.test(task.id())) {
            throw refusal(task, "lands or publishes its results");
        }
        Config config = settings.fresh();
        NetworkMode usual = Objects.requireNonNullElse(
                settings.profiles(config).resolve(config.profile()).network(), NetworkMode.NONE);
        if (!options.profile().equals(config.profile())
                || options.network().compareTo(usual) > 0
                || !options.allow().isEmpty()
                || options.request().on() != null) {
            throw refusal(task, "has another sandbox than the default one");
        }
    }

    private static Refusal refusal(Task task, String why) {
        return Refusal.badInput("task " + task.id() + " " + why
                + ", so only the user can reply to it; queue a task with `after` to build on its result");
    }
}
