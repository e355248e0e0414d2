package dev.coppice.webui.view;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The tasks, by group.
 *
 * @param shown the key of the one group that is shown, or empty for all
 * @param paged whether newer tasks were skipped
 * @param failures recent ones that left no branch, and so would sink among the finished
 * @param failureCount with those that are not shown
 * @param questions what an agent asked last, by the id of its task
 * @param actions the last line of each running attempt's log, by its id
 */
public record BoardPage(
        String search,
        String shown,
        boolean paged,
        List<Group> groups,
        QueueView queue,
        @Nullable BoardTimeline timeline,
        List<TaskView> failures,
        int failureCount,
        Map<String, String> questions,
        List<RefusedSchedule> refusedSchedules,
        Map<String, String> actions,
        List<Landing> landings) {

    public static final int MOST_FAILURES = 200;

    /** A schedule whose latest slot queued nothing. */
    public record RefusedSchedule(String id, String title, String reason) {}

    /** Results that are landing together. */
    public record Landing(String id, String progress) {}

    /**
     * One group's tasks.
     *
     * @param count all its tasks, whatever the search and the page
     * @param nextBefore the task below which the next page starts, if there is one
     */
    public record Group(
            String key,
            String title,
            long count,
            List<TaskView> tasks,
            @Nullable String nextBefore) {}

    public long total() {
        return groups.stream().mapToLong(Group::count).sum();
    }

    public boolean listsNothing() {
        return failures.isEmpty()
                && groups.stream().allMatch(group -> group.tasks().isEmpty());
    }

    /** The board's address with the same search. */
    public String url(String group, @Nullable String before) {
        List<String> query = new ArrayList<>();
        if (!group.isEmpty()) {
            query.add("show=" + group);
        }
        if (!search.isEmpty()) {
            query.add("q=" + URLEncoder.encode(search, StandardCharsets.UTF_8));
        }
        if (before != null) {
            query.add("before=" + before);
        }
        return query.isEmpty() ? "/" : "/?" + String.join("&", query);
    }
}
