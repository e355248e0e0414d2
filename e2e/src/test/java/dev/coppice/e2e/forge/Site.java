package dev.coppice.e2e.forge;

import dev.coppice.e2e.harness.Installation;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A forge with the project {@code ann/shop}, as people use it. Coppice reaches it through {@link #front}. */
interface Site extends AutoCloseable {
    String PROJECT = "ann/shop";
    String FORK = "bot/shop";
    String LABEL = "coppice";

    /** Ann and the bot may write, and the stranger may not. The token is the bot's. */
    enum Person {
        ANN,
        BOT,
        STRANGER;

        String login() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    record Pull(long number, String title, String text, String source, String branch, String commit) {}

    Front front();

    String kind();

    String token();

    /** Where Ann pushes a project's branches. */
    String gitUrl(String project);

    /** Lets this user's git reach the URLs under {@link Front#origin}. */
    void prepare(Installation user);

    void fork();

    long openIssue(Person by, String title, String text);

    void label(Person by, long issue);

    void unlabel(long issue);

    /** By its author, the stranger. */
    void edit(long issue, String text);

    void closeIssue(long issue);

    void comment(Person by, long number, boolean onPull, String text);

    /** The texts of the bot's. */
    List<String> comments(long number, boolean onPull);

    /** One review, with a comment on the first line of each file. */
    void review(Person by, long pull, Map<String, String> byFile);

    /** Oldest first, in any state. */
    List<Pull> pulls();

    void failCi(String commit, String output);

    void merge(long pull);

    void closePull(long pull);

    @Override
    void close();
}
