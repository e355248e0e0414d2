package dev.coppice.orchestrator.task;

/** The message of the commit that saves what an agent left uncommitted. */
public final class SavedWorkCommitMessage {
    /** Begins its body. The ends of turns are found by this where no record names them. */
    public static final String MARK = "Saved by Coppice from attempt ";

    private SavedWorkCommitMessage() {}

    /** Never a reply's words: the title is what the user wrote to suit the project's rules for subjects. */
    public static String of(Task task, Attempt attempt) {
        int turn = attempt.turn().number();
        return task.title() + (turn == 1 ? "" : " (turn " + turn + ")") + "\n\n" + MARK + attempt.id() + " ("
                + attempt.choice().agent() + ").";
    }
}
