package dev.coppice.orchestrator.forge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.value.RequestTextRules;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.forge.client.ConnectedForgeProject;
import dev.coppice.orchestrator.forge.client.Forge;
import dev.coppice.orchestrator.forge.client.ForgeConnector;
import dev.coppice.orchestrator.task.IssueReference;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns a request that names an issue into one with that issue as its prompt. Blocks. */
public record IssueRequestResolver(ForgeConnector forges) {
    private static final Pattern NAME =
            Pattern.compile("(?:#?|(https?://\\S+?)(?:/-)?/(?:issues|work_items)/)(\\d{1,15})/?(?:[?#]\\S*)?");

    /** The user who names an issue vouches for its text as it stands. A prompt of their own follows it. */
    public TaskRequest read(TaskRequest request) {
        Matcher name = NAME.matcher(requireNonNull(request.issue()).strip());
        if (!name.matches()) {
            throw Refusal.badInput(
                    "'" + TerminalText.line(request.issue(), 80) + "' is not an issue; give its number or its URL");
        }
        String repo = RequestTextRules.text(requireNonNullElse(request.repo(), ""), "the repository's path", 4096);
        if (!repo.startsWith("/")) {
            throw Refusal.badInput(UserMessage.of(
                    "an issue needs the full path of its repository; name one with ", MessageTerms.REPO));
        }
        try {
            ConnectedForgeProject connection = forges.connect(Path.of(repo));
            Forge.Project project = connection.project();
            if (name.group(1) != null
                    && Stream.of(project.url(), connection.site() + "/" + project.path())
                            .noneMatch(name.group(1)::equalsIgnoreCase)) {
                throw Refusal.badInput(UserMessage.of(
                        "that issue is not of " + project.url() + "; name the checkout of its project with ",
                        MessageTerms.REPO));
            }
            Forge.Issue issue = connection
                    .forge()
                    .issue(Long.parseLong(name.group(2)))
                    .orElseThrow(() ->
                            Refusal.badInput(project.path() + " has no issue " + name.group(2) + "; check the number"));
            if (!issue.open() && Boolean.TRUE.equals(request.pr())) {
                throw Refusal.badInput(UserMessage.of(
                        "issue " + issue.number() + " is closed; reopen it, or leave out ", MessageTerms.PR));
            }
            return withIssue(request, connection, issue, new WriteAccessChecker(connection.forge()));
        } catch (IOException e) {
            throw Refusal.unavailable("cannot read the issue: " + e.getMessage());
        }
    }

    static TaskRequest withIssue(
            TaskRequest request, ConnectedForgeProject connection, Forge.Issue issue, WriteAccessChecker access)
            throws IOException {
        List<Forge.Comment> comments = connection.forge().comments(new Forge.Place(issue.number(), false));
        long last = comments.stream().mapToLong(Forge.Comment::id).max().orElse(0);
        String prompt =
                ForgePrompts.issue(issue, access.trusted(comments)) + "\n\n" + requireNonNullElse(request.prompt(), "");
        return TaskRequest.of(Map.of(
                        "prompt", prompt.strip(),
                        "issue", new IssueReference(connection.key(), issue.number(), last).text()))
                .over(request)
                .over(TaskRequest.of(Map.of("title", TerminalText.line(issue.title(), 200))));
    }
}
