package dev.coppice.orchestrator.error;

import org.jspecify.annotations.Nullable;

/**
 * Text for the user that may refer to an option or an action. The command line, the API and notifications name its flag
 * or command, and the pages name their control for it.
 */
public record UserMessage(String forCommandLine, String forPages) {
    /** Joins the parts. One that is not a message is plain text, and is the same in both wordings. */
    public static UserMessage of(Object... parts) {
        StringBuilder commandLine = new StringBuilder();
        StringBuilder pages = new StringBuilder();
        for (Object part : parts) {
            commandLine.append(part instanceof UserMessage message ? message.forCommandLine : part);
            pages.append(part instanceof UserMessage message ? message.forPages : part);
        }
        return new UserMessage(commandLine.toString(), pages.toString());
    }

    /** For a record that stores both wordings. */
    public @Nullable String forPagesIfDifferent() {
        return forPages.equals(forCommandLine) ? null : forPages;
    }

    UserMessage onOneLine() {
        return new UserMessage(oneLine(forCommandLine), oneLine(forPages));
    }

    private static String oneLine(String text) {
        return text.strip().replaceAll("\\s*\\R\\s*", " ");
    }
}
