package dev.coppice.webui.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One page of the files that an attempt changed.
 *
 * @param open whether its result waits for a decision
 * @param from the commit on the left, as {@code change} has the one on the right
 * @param into the target that was asked for, or empty for its own
 * @param outdated says that there is a newer diff, if there is
 * @param against the sibling that it is compared with, or empty for the base
 * @param page counted from one
 * @param flags the titles of what is risky in the change
 */
public record DiffPage(
        TaskView task,
        AttemptView attempt,
        boolean open,
        ChangeToAcceptView change,
        String from,
        String into,
        @Nullable String outdated,
        String against,
        boolean split,
        int fileCount,
        int page,
        int pageCount,
        List<File> files,
        List<Finding> findings,
        List<String> flags) {

    /** A reviewer's remark on a line of the commit on the right. */
    public record Finding(String path, int line, boolean serious, String text) {}

    /**
     * A changed file.
     *
     * @param number its place in the whole diff
     * @param kind added, deleted, modified or renamed
     * @param oldPath empty unless it was renamed
     * @param remarks such as a new mode
     * @param unread why its lines are not shown, or empty when they are
     * @param open whether it is loaded without a click
     */
    public record File(
            int number,
            String kind,
            String path,
            String oldPath,
            int added,
            int deleted,
            List<String> remarks,
            String unread,
            boolean open) {}

    /** For the question whether to accept it. */
    public String cautions() {
        return Stream.concat(Stream.of(attempt.cautions()), flags.stream())
                .filter(title -> !title.isEmpty())
                .collect(Collectors.joining(" · "));
    }

    public List<AttemptView> siblings() {
        return task.attempts().stream()
                .filter(other -> other.changes() != null && !other.id().equals(attempt.id()))
                .toList();
    }

    /** The newest diff against a sibling, or with an empty text for the target. */
    public String newestUrl(String otherSide) {
        return attempt.url() + "/diff" + query(otherSide, split);
    }

    /** This very diff, whatever has been committed since. */
    public String url(boolean asSplit, int pageNumber) {
        return attempt.url() + "/diff" + query(against, asSplit) + "&" + ends()
                + (pageNumber > 1 ? "&page=" + pageNumber : "");
    }

    public String fileUrl(File file) {
        return attempt.url() + "/diff/" + file.number() + query(against, split) + "&" + ends();
    }

    public String patchUrl() {
        return "/api/v1/tasks/" + attempt.id() + "/diff?" + ends();
    }

    private String ends() {
        return "from=" + from + "&commit=" + change.commit();
    }

    private String query(String otherSide, boolean asSplit) {
        return "?view=" + (asSplit ? "split" : "unified") + (otherSide.isEmpty() ? "" : "&against=" + otherSide)
                + (into.isEmpty() || !otherSide.isEmpty() ? "" : "&into=" + URLEncoder.encode(into, UTF_8));
    }
}
