package dev.coppice.webui.page;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewords the server's messages, which are written for the command line, to name the pages' own controls. A command
 * that has no control, such as {@code coppice doctor}, stays.
 */
public final class Advice {
    private record Rule(Pattern pattern, String replacement) {
        Rule(String pattern, String replacement) {
            this(Pattern.compile(pattern), replacement);
        }
    }

    /** In order, the most specific first. */
    private static final List<Rule> PHRASES = List.of(
            new Rule(
                    "`coppice accept \\S+ --repair \\d+` hands that to the agent",
                    "landing it from the board can hand that to the agent"),
            new Rule(
                    "`coppice accept \\S+ --resolve` hands that to the agent",
                    "hand that to the agent on the comparison"),
            new Rule("`coppice accept \\S+ --(repair|resolve)[^`]*`", "“Hand to the agent”"),
            new Rule("`coppice accept [^`]*`", "“Accept”"),
            new Rule("`--into (\\S+)` lands", "$1 as the “Target branch” lands"),
            new Rule("with --no-check\\b", "without “Check the merged result first”"),
            new Rule("and --no-check\\b", "and an accept without the check"),
            new Rule("with --no-verify\\b", "without “Run the repository's git hooks”"),
            new Rule("give it one that does: coppice reply \\S+ ", "reply with one that does: "),
            new Rule("reply without --approve", "use “Send reply”"),
            new Rule("`reply --approve`", "“Approve plan”"),
            new Rule("`coppice improve`, and --base its branch", "“Improve a metric”, and its branch as “Base”"),
            new Rule("`coppice improve`", "“Improve a metric”"),
            new Rule("`coppice resume`", "“Resume” on the board"),
            new Rule("`coppice schedule list`", "the Schedules page"),
            new Rule("(?<!such as )`coppice list`", "the board"),
            new Rule("`coppice compare[^`]*`", "the comparison"),
            new Rule("`coppice diff [^`]*`", "the diff"),
            new Rule("`coppice show [^`]*`", "its page"),
            new Rule("`coppice discard [^`]*`", "“Discard”"),
            new Rule("run this inside one, or name one with --repo", "name one in “Repository”"),
            new Rule("add --param (\\S+)=VALUE", "fill in “$1”"),
            new Rule("with --agent shell\\b", "with the agent “shell”"),
            new Rule("with --agent (\\S+):MODEL", "beside $1 under “Agents”"),
            new Rule("(add|with) --allow ", "$1 the “Allowed hosts” entry "),
            new Rule("; --setup '", "; the “Setup” command '"),
            new Rule("lower -n,", "lower “Attempts”,"),
            new Rule("add --(dirty|plan|pr|land)\\b(?!-)", "choose --$1"));

    private static final Map<String, String> CONTROLS = Map.ofEntries(
            Map.entry("repo", "Repository"),
            Map.entry("title", "Title"),
            Map.entry("issue", "Issue"),
            Map.entry("base", "Base"),
            Map.entry("dirty", "Start from my uncommitted work"),
            Map.entry("agent", "Agents"),
            Map.entry("effort", "Effort"),
            Map.entry("template", "Template"),
            Map.entry("param", "Parameters"),
            Map.entry("profile", "Profile"),
            Map.entry("budget", "Time budget"),
            Map.entry("stall", "Stall limit"),
            Map.entry("max-cost", "Cost limit"),
            Map.entry("setup", "Setup"),
            Map.entry("check", "Check"),
            Map.entry("repair", "Repairs"),
            Map.entry("evidence-runs", "Evidence runs"),
            Map.entry("review", "Reviewer"),
            Map.entry("plan", "Plan first"),
            Map.entry("pr", "Open a pull request for the best result"),
            Map.entry("land", "Land the best result if its evidence is clean"),
            Map.entry("network", "Network"),
            Map.entry("allow", "Allowed hosts"),
            Map.entry("after", "After"),
            Map.entry("priority", "Priority"),
            Map.entry("on", "Workers"),
            Map.entry("metric", "Metric"),
            Map.entry("rounds", "Rounds"),
            Map.entry("total", "Total time"),
            Map.entry("protect", "Protected paths"),
            Map.entry("target", "Target"),
            Map.entry("patience", "Patience"),
            Map.entry("min-gain", "Minimum gain"),
            Map.entry("samples", "Samples"),
            Map.entry("into", "Target branch"),
            Map.entry("message", "Commit message"));

    /** Only where a sentence has it: in a command that a message quotes, such a word is another program's flag. */
    private static final Pattern FLAG =
            Pattern.compile("(^|[;:] |\\(|\\b(?:with|add|choose|out|and|another|matches|use) )--([a-z]+(?:-[a-z]+)*)");

    private Advice() {}

    /** The label of the control that does what a flag does. */
    public static String control(String flag) {
        return CONTROLS.getOrDefault(flag.replaceFirst("^--", ""), flag);
    }

    public static String forPages(String message) {
        String text = message;
        for (Rule rule : PHRASES) {
            text = rule.pattern().matcher(text).replaceAll(rule.replacement());
        }
        return FLAG.matcher(text).replaceAll(found -> {
            String control = CONTROLS.get(found.group(2));
            return Matcher.quoteReplacement(control == null ? found.group() : found.group(1) + "“" + control + "”");
        });
    }
}
