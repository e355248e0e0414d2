package dev.coppice.orchestrator.task;

/**
 * The issue that a task was made from.
 *
 * @param project names the forge and the project, and outlasts a rename
 * @param lastComment the id of the newest comment that there was when the prompt was written
 */
public record IssueReference(String project, long number, long lastComment) {
    /** Reads what {@link #text} wrote. */
    public static IssueReference parse(String text) {
        String[] parts = text.split(" ", 3);
        return new IssueReference(parts[2], Long.parseLong(parts[0]), Long.parseLong(parts[1]));
    }

    /** For a request whose issue has been read. */
    public String text() {
        return number + " " + lastComment + " " + project;
    }
}
