package dev.coppice.webui.view;

import java.util.List;

/**
 * One page of the files that an attempt changed.
 *
 * @param open whether its result waits for a decision
 * @param against the sibling that it is compared with, or empty for the base
 * @param page counted from one
 */
public record DiffPage(
        TaskView task,
        AttemptView attempt,
        boolean open,
        String against,
        boolean split,
        int fileCount,
        int page,
        int pageCount,
        List<File> files) {

    /**
     * A changed file.
     *
     * @param number its place in the whole diff
     * @param kind added, deleted, modified, renamed or copied
     * @param oldPath empty unless it was renamed or copied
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

    public List<AttemptView> siblings() {
        return task.attempts().stream()
                .filter(other -> other.changes() != null && !other.id().equals(attempt.id()))
                .toList();
    }

    public String url(String otherSide, boolean asSplit, int pageNumber) {
        return attempt.url() + "/diff" + query(otherSide, asSplit) + (pageNumber > 1 ? "&page=" + pageNumber : "");
    }

    public String fileUrl(File file) {
        return attempt.url() + "/diff/" + file.number() + query(against, split);
    }

    public String patchUrl() {
        return "/api/v1/tasks/" + attempt.id() + "/diff" + (against.isEmpty() ? "" : "?against=" + against);
    }

    private static String query(String otherSide, boolean asSplit) {
        return "?view=" + (asSplit ? "split" : "unified") + (otherSide.isEmpty() ? "" : "&against=" + otherSide);
    }
}
