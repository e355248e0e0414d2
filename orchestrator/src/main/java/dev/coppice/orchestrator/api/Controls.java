package dev.coppice.orchestrator.api;

import dev.coppice.orchestrator.config.option.OptionField;
import dev.coppice.orchestrator.error.Message;
import java.util.stream.Stream;

/** The options and actions that a {@link Message} can refer to. */
public final class Controls {
    public static final Message AFTER = option("after");
    public static final Message ALLOW = option("allow");
    public static final Message ATTEMPTS = option("attempts");
    public static final Message BASE = option("base");
    public static final Message CHECK = option("check");
    public static final Message DIRTY = option("dirty");
    public static final Message EFFORT = option("effort");
    public static final Message ISSUE = option("issue");
    public static final Message LAND = option("land");
    public static final Message MAX_COST = option("maxCost");
    public static final Message METRIC = option("metric");
    public static final Message NETWORK = option("network");
    public static final Message ON = option("on");
    public static final Message PLAN = option("plan");
    public static final Message PR = option("pr");
    public static final Message REPAIR = option("repair");
    public static final Message REPO = option("repo");
    public static final Message REVIEW = option("review");
    public static final Message SETUP = option("setup");
    public static final Message TEMPLATE = option("template");
    public static final Message NAME_REPOSITORY = new Message(
            "run this inside one, or name one with " + REPO.forCommandLine(), "name one in " + REPO.forPages());
    public static final Message SHELL_AGENT = new Message("--agent shell", "the agent “shell”");

    public static final Message INTO = labelled("--into", "Target branch");
    public static final Message COMMIT_MESSAGE = labelled("--message", "Commit message");
    public static final Message WITHOUT_CHECK =
            new Message("with --no-check", "without “Check the merged result first”");
    public static final Message WITHOUT_HOOKS =
            new Message("with --no-verify", "without “Run the repository's git hooks”");

    public static final Message IMPROVE = labelled("`coppice improve`", "Improve a metric");
    public static final Message PLAIN_REPLY = new Message("reply without --approve", "use “Send reply”");
    public static final Message TASK_LIST = new Message("`coppice list`", "the board");
    public static final Message SCHEDULE_LIST = new Message("`coppice schedule list`", "the Schedules page");

    private Controls() {}

    public static Message giveParameter(String name) {
        return new Message("add --param " + name + "=VALUE", "fill in “" + name + "”");
    }

    public static Message show(String id) {
        return new Message("`coppice show " + id + "`", "its page");
    }

    public static Message diff(String id) {
        return new Message("`coppice diff " + id + "`", "the diff");
    }

    public static Message compare(String id) {
        return new Message("`coppice compare " + id + "`", "the comparison");
    }

    public static Message discard(String id) {
        return labelled("`coppice discard " + id + "`", "Discard");
    }

    public static Message reply(String id) {
        return new Message("coppice reply " + id, "reply with");
    }

    public static Message resolve(String id) {
        return new Message(
                "`coppice accept " + id + " --resolve` hands that to the agent",
                "hand that to the agent on the comparison");
    }

    public static Message repairOrSkipCheck(String id) {
        return new Message(
                "`coppice accept " + id + " --repair 1` hands that to the agent, and --no-check lands it anyway",
                "landing it from the board can hand that to the agent, and an accept without the check lands it anyway");
    }

    private static Message option(String name) {
        return Stream.of(TaskRequest.class, ImproveRequest.class)
                .flatMap(request -> OptionField.of(request).stream())
                .filter(field -> field.name().equals(name))
                .map(field -> labelled(field.option().flag(), field.option().label()))
                .findFirst()
                .orElseThrow();
    }

    private static Message labelled(String typed, String label) {
        return new Message(typed, "“" + label + "”");
    }
}
