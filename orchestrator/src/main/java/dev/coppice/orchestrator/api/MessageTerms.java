package dev.coppice.orchestrator.api;

import dev.coppice.orchestrator.config.option.OptionField;
import dev.coppice.orchestrator.error.UserMessage;
import java.util.stream.Stream;

/** The options and actions that a {@link UserMessage} can refer to. */
public final class MessageTerms {
    public static final UserMessage AFTER = option("after");
    public static final UserMessage ALLOW = option("allow");
    public static final UserMessage ATTEMPTS = option("attempts");
    public static final UserMessage BASE = option("base");
    public static final UserMessage CHECK = option("check");
    public static final UserMessage DIRTY = option("dirty");
    public static final UserMessage EFFORT = option("effort");
    public static final UserMessage ISSUE = option("issue");
    public static final UserMessage LAND = option("land");
    public static final UserMessage MAX_COST = option("maxCost");
    public static final UserMessage METRIC = option("metric");
    public static final UserMessage NETWORK = option("network");
    public static final UserMessage ON = option("on");
    public static final UserMessage PLAN = option("plan");
    public static final UserMessage PR = option("pr");
    public static final UserMessage REPAIR = option("repair");
    public static final UserMessage REPO = option("repo");
    public static final UserMessage REVIEW = option("review");
    public static final UserMessage SETUP = option("setup");
    public static final UserMessage TEMPLATE = option("template");
    public static final UserMessage NAME_REPOSITORY = new UserMessage(
            "run this inside one, or name one with " + REPO.forCommandLine(), "name one in " + REPO.forPages());
    public static final UserMessage SHELL_AGENT = new UserMessage("--agent shell", "the agent “shell”");

    public static final UserMessage INTO = labelled("--into", "Target branch");
    public static final UserMessage COMMIT_MESSAGE = labelled("--message", "Commit message");
    public static final UserMessage WITHOUT_CHECK =
            new UserMessage("with --no-check", "without “Check the merged result first”");
    public static final UserMessage WITHOUT_HOOKS =
            new UserMessage("with --no-verify", "without “Run the repository's git hooks”");

    public static final UserMessage IMPROVE = labelled("`coppice improve`", "Improve a metric");
    public static final UserMessage PLAIN_REPLY = new UserMessage("reply without --approve", "use “Send reply”");
    public static final UserMessage TASK_LIST = new UserMessage("`coppice list`", "the board");
    public static final UserMessage SCHEDULE_LIST = new UserMessage("`coppice schedule list`", "the Schedules page");

    private MessageTerms() {}

    public static UserMessage giveParameter(String name) {
        return new UserMessage("add --param " + name + "=VALUE", "fill in “" + name + "”");
    }

    public static UserMessage show(String id) {
        return new UserMessage("`coppice show " + id + "`", "its page");
    }

    public static UserMessage diff(String id) {
        return new UserMessage("`coppice diff " + id + "`", "the diff");
    }

    public static UserMessage compare(String id) {
        return new UserMessage("`coppice compare " + id + "`", "the comparison");
    }

    public static UserMessage discard(String id) {
        return labelled("`coppice discard " + id + "`", "Discard");
    }

    public static UserMessage reply(String id) {
        return new UserMessage("coppice reply " + id, "reply with");
    }

    public static UserMessage resolve(String id) {
        return new UserMessage(
                "`coppice accept " + id + " --resolve` hands that to the agent",
                "hand that to the agent on the comparison");
    }

    public static UserMessage repairOrSkipCheck(String id) {
        return new UserMessage(
                "`coppice accept " + id + " --repair 1` hands that to the agent, and --no-check lands it anyway",
                "landing it from the board can hand that to the agent, and an accept without the check lands it anyway");
    }

    private static UserMessage option(String name) {
        return Stream.of(TaskRequest.class, ImproveRequest.class)
                .flatMap(request -> OptionField.of(request).stream())
                .filter(field -> field.name().equals(name))
                .map(field -> labelled(field.option().flag(), field.option().label()))
                .findFirst()
                .orElseThrow();
    }

    public static UserMessage labelled(String typed, String label) {
        return new UserMessage(typed, "“" + label + "”");
    }
}
