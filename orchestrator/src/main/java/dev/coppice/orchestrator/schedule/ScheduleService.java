package dev.coppice.orchestrator.schedule;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.api.ScheduleJson;
import dev.coppice.orchestrator.api.ScheduleRequest;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.store.ScheduleTable.Schedule;
import dev.coppice.orchestrator.submit.Submissions;
import dev.coppice.orchestrator.task.LoopGoal;
import dev.coppice.orchestrator.task.NewTask;
import dev.coppice.worker.output.TerminalText;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The user's schedules, and the timer for the next one that is due. Every call blocks. */
public final class ScheduleService {
    private static final Logger LOG = LoggerFactory.getLogger(ScheduleService.class);
    private static final int TIMES_SHOWN = 3;
    private static final Duration STORE_RETRY = Duration.ofSeconds(30);

    private final Database database;
    private final Submissions submissions;
    private final ScheduleRunner runner;
    private final TaskUpdateFeed changes;
    private final Clock clock;
    private boolean started;
    private @Nullable WallClockTimer timer;

    public ScheduleService(Database database, Submissions submissions, TaskUpdateFeed changes, Clock clock) {
        this.database = database;
        this.submissions = submissions;
        this.runner = new ScheduleRunner(database, submissions, changes, clock);
        this.changes = changes;
        this.clock = clock;
    }

    /** What was missed while no server ran fires shortly. */
    public synchronized void start() {
        started = true;
        resetTimer();
    }

    /** A request that has been checked, in the form in which it is stored. */
    private record Checked(
            String cron, ZoneId zone, TaskRequest request, List<ChosenAgentAndModel> choices, NewTask task) {}

    public ScheduleJson add(ScheduleRequest request) {
        return insert(check(request));
    }

    /** Returns the schedule that is just like it, if there is one, and otherwise adds it. */
    public ScheduleJson addOnce(ScheduleRequest request) {
        Checked checked = check(request);
        synchronized (this) {
            return all().stream()
                    .filter(old -> old.cron().equals(checked.cron())
                            && old.zone().equals(checked.zone())
                            && old.request().equals(checked.request()))
                    .findFirst()
                    .map(old -> view(old, checked.task().warnings()))
                    .orElseGet(() -> insert(checked));
        }
    }

    /** Its history stays, and so do the accounts of the agents that it still has. */
    public void replace(String id, ScheduleRequest request) {
        Schedule old = find(id);
        Checked checked = check(request);
        List<ChosenAgentAndModel> choices = checked.choices().stream()
                .map(choice -> old.choices().stream()
                        .filter(earlier -> earlier.pinned(null, null).equals(choice.pinned(null, null)))
                        .findFirst()
                        .orElse(choice))
                .toList();
        database.write(tables -> {
            tables.schedules()
                    .update(
                            old.id(),
                            checked.cron(),
                            checked.zone(),
                            checked.task().title(),
                            checked.request(),
                            choices,
                            clock.instant());
            return old;
        });
        changed();
    }

    private ScheduleJson insert(Checked checked) {
        Schedule added = database.write(tables -> tables.schedules()
                .insert(
                        checked.cron(),
                        checked.zone(),
                        checked.task().title(),
                        checked.request(),
                        checked.choices(),
                        clock.instant()));
        changed();
        return view(added, checked.task().warnings());
    }

    private void changed() {
        resetTimer();
        changes.publish(TaskUpdateFeed.QUEUE);
    }

    private Checked check(ScheduleRequest request) {
        ZoneId zone = request.zone() == null ? clock.getZone() : zone(request.zone());
        String cron = requireNonNullElse(request.cron(), "").strip().replaceAll("\\s+", " ");
        if (new Cron(cron, zone).after(clock.instant()).isEmpty()) {
            throw Refusal.badInput(
                    "'" + TerminalText.line(cron, 60) + "' never comes; choose a day that the month has");
        }
        TaskRequest given = requireNonNullElse(request.task(), TaskRequest.of(Map.of()));
        NewTask checked = submissions.check(given);
        TaskRequest stored = TaskRequest.of(Map.of(
                        "repo",
                                checked.source()
                                        .repo()
                                        .resolve(checked.options().project().folder())
                                        .toString(),
                        "environment", checked.options().userVariables()))
                .over(given.withoutEnvironment());
        LoopGoal goal = checked.options().goal();
        List<ChosenAgentAndModel> choices = (goal == null ? checked.choices() : goal.choices())
                .stream().distinct().toList();
        return new Checked(cron, zone, stored, choices, checked);
    }

    /** What a schedule queues, and when. */
    public ScheduleRequest request(String id) {
        return request(find(id));
    }

    /** The same of every schedule, by its id. */
    public Map<String, ScheduleRequest> requests() {
        return all().stream()
                .collect(Collectors.toMap(schedule -> Long.toString(schedule.id()), ScheduleService::request));
    }

    private static ScheduleRequest request(Schedule schedule) {
        return new ScheduleRequest(schedule.cron(), schedule.zone().getId(), schedule.request());
    }

    /** What its task would be warned of, or refused for, if it were queued now. Worded for the pages. */
    public List<String> warnings(String id) {
        TaskRequest request = find(id).request();
        try {
            return submissions.check(request).warnings();
        } catch (Refusal refusal) {
            return List.of(refusal.message().forPages());
        }
    }

    /** Those whose latest slot was refused, and which have not been edited since. */
    public List<ScheduleJson> refused() {
        return all().stream()
                .filter(schedule -> latest(schedule, firings(schedule))
                        .filter(firing -> firing.outcome().equals("refused"))
                        .isPresent())
                .map(schedule -> view(schedule, List.of()))
                .toList();
    }

    private static Optional<ScheduleJson.Firing> latest(Schedule schedule, List<ScheduleJson.Firing> past) {
        return past.stream().findFirst().filter(firing -> firing.slot().equals(schedule.handledUntil()));
    }

    private List<ScheduleJson.Firing> firings(Schedule schedule) {
        return database.read(tables -> tables.schedules().firings(schedule.id()));
    }

    private Schedule find(String id) {
        return all().stream()
                .filter(schedule -> Long.toString(schedule.id()).equals(id))
                .findFirst()
                .orElseThrow(() -> Refusal.notFound(UserMessage.of(
                        "there is no schedule " + TerminalText.line(id, 40) + "; ",
                        MessageTerms.SCHEDULE_LIST,
                        " shows what there is")));
    }

    public List<ScheduleJson> list() {
        return all().stream().map(schedule -> view(schedule, List.of())).toList();
    }

    public boolean any() {
        return database.read(tables -> tables.schedules().any());
    }

    /** Returns it as it last was. The tasks that it has queued stay. */
    public ScheduleJson remove(String id) {
        ScheduleJson removed = view(find(id), List.of());
        database.write(tables -> {
            tables.schedules().remove(Long.parseLong(id));
            return removed;
        });
        changed();
        return removed;
    }

    void fireDue() {
        try {
            runner.fireDue();
            resetTimer();
        } catch (RuntimeException e) {
            LOG.error("cannot fire the schedules", e);
            setTimer(clock.instant().plus(STORE_RETRY));
        }
    }

    private synchronized void resetTimer() {
        Optional<Instant> earliest = all().stream()
                .flatMap(schedule -> new Cron(schedule.cron(), schedule.zone()).after(schedule.handledUntil()).stream())
                .min(Comparator.naturalOrder());
        if (earliest.isPresent()) {
            setTimer(earliest.get());
        } else if (timer != null) {
            timer.close();
            timer = null;
        }
    }

    // Quartz is not even loaded until there is something to wait for.
    private synchronized void setTimer(Instant time) {
        if (started) {
            if (timer == null) {
                timer = new WallClockTimer(this::fireDue);
            }
            timer.set(time);
        }
    }

    private List<Schedule> all() {
        return database.read(tables -> tables.schedules().all());
    }

    private ScheduleJson view(Schedule schedule, List<String> warnings) {
        Cron cron = new Cron(schedule.cron(), schedule.zone());
        Instant from = Collections.max(List.of(clock.instant(), schedule.handledUntil()));
        List<Instant> next = Stream.iterate(cron.after(from), time -> time.flatMap(cron::after))
                .limit(TIMES_SHOWN)
                .flatMap(Optional::stream)
                .toList();
        List<ScheduleJson.Firing> past = firings(schedule);
        return new ScheduleJson(
                Long.toString(schedule.id()),
                schedule.cron(),
                schedule.zone().getId(),
                schedule.title(),
                requireNonNullElse(schedule.request().repo(), ""),
                next,
                schedule.lastTask(),
                latest(schedule, past).map(ScheduleJson.Firing::reason).orElse(null),
                past,
                warnings);
    }

    private static ZoneId zone(String given) {
        try {
            return ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                    .filter(given.strip()::equalsIgnoreCase)
                    .findFirst()
                    .orElse(given));
        } catch (DateTimeException e) {
            throw Refusal.badInput(
                    "'" + TerminalText.line(given, 60) + "' is not a time zone; name one like Europe/Berlin or UTC");
        }
    }
}
