package dev.coppice.orchestrator.error;

import org.jspecify.annotations.Nullable;

/** A failure that the user can act on. Its message is one line that names the cause and the fix. */
public final class Refusal extends RuntimeException {

    /** Whose problem it is, as an HTTP status and as an exit code. */
    public enum Kind {
        BAD_INPUT(400, 2),
        NOT_FOUND(404, 2),
        KEY_REUSED(422, 2),
        UNAVAILABLE(503, 3);

        private final int status;
        private final int exitCode;

        Kind(int status, int exitCode) {
            this.status = status;
            this.exitCode = exitCode;
        }

        public int status() {
            return status;
        }

        public int exitCode() {
            return exitCode;
        }
    }

    private final Kind kind;
    private final UserMessage message;
    private final @Nullable String login;

    private Refusal(Kind kind, String message) {
        this(kind, UserMessage.of(message), null);
    }

    private Refusal(Kind kind, UserMessage message, @Nullable String login) {
        this.login = login;
        this.kind = kind;
        this.message = message.onOneLine();
    }

    public static Refusal badInput(String message) {
        return new Refusal(Kind.BAD_INPUT, message);
    }

    public static Refusal badInput(UserMessage message) {
        return new Refusal(Kind.BAD_INPUT, message, null);
    }

    public static Refusal notFound(String message) {
        return new Refusal(Kind.NOT_FOUND, message);
    }

    public static Refusal notFound(UserMessage message) {
        return new Refusal(Kind.NOT_FOUND, message, null);
    }

    public static Refusal keyReused(String message) {
        return new Refusal(Kind.KEY_REUSED, message);
    }

    public static Refusal unavailable(String message) {
        return new Refusal(Kind.UNAVAILABLE, message);
    }

    public static Refusal unavailable(UserMessage message) {
        return new Refusal(Kind.UNAVAILABLE, message, null);
    }

    /** The message of any failure. Only that of a refusal can refer to an option or an action. */
    public static UserMessage messageOf(Exception failure) {
        return failure instanceof Refusal refusal
                ? refusal.message
                : UserMessage.of(String.valueOf(failure.getMessage()));
    }

    /** The same refusal, with the place of the fault in front. */
    public Refusal at(String place) {
        return new Refusal(kind, UserMessage.of(place, message), login);
    }

    /** The user has yet to say whether this agent's login may be used. A terminal can ask. */
    public static Refusal askingAboutLogin(String agent, String message) {
        return new Refusal(Kind.BAD_INPUT, UserMessage.of(message), agent);
    }

    public @Nullable String login() {
        return login;
    }

    public Kind kind() {
        return kind;
    }

    public UserMessage message() {
        return message;
    }

    @Override
    public String getMessage() {
        return message.forCommandLine();
    }
}
