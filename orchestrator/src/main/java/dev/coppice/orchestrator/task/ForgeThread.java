package dev.coppice.orchestrator.task;

import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Coppice remembers of an issue or pull request that it works from.
 *
 * @param key marks its status comment
 * @param task null if the issue was turned down
 * @param label the id of the event that labelled the issue, if that started it or has been seen since
 * @param status the text of its status comment
 * @param handled names each comment, failure and ending that has been acted on
 * @param ending why it is over. It is {@code open} until its task has ended too
 */
public record ForgeThread(
        String key,
        String project,
        @Nullable Long issue,
        @Nullable Long task,
        @Nullable Long label,
        String status,
        List<String> handled,
        @Nullable String ending,
        boolean open) {

    public static ForgeThread begin(String project, @Nullable Long issue, @Nullable Long task) {
        return new ForgeThread(UUID.randomUUID().toString(), project, issue, task, null, "", List.of(), null, true);
    }

    public ForgeThread labelled(@Nullable Long event) {
        return new ForgeThread(key, project, issue, task, event, status, handled, ending, open);
    }

    public ForgeThread showing(String text) {
        return new ForgeThread(key, project, issue, task, label, text, handled, ending, open);
    }

    public ForgeThread handling(List<String> more) {
        List<String> all = Stream.concat(handled.stream(), more.stream()).toList();
        return new ForgeThread(key, project, issue, task, label, status, all, ending, open);
    }

    public ForgeThread endedBy(@Nullable String reason, boolean stillOpen) {
        return new ForgeThread(key, project, issue, task, label, status, handled, reason, stillOpen);
    }

    public long count(String prefix) {
        return handled.stream().filter(name -> name.startsWith(prefix)).count();
    }
}
