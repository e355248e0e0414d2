package dev.coppice.orchestrator.forge.client;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One project on a forge. All text that it returns is untrusted. Every call blocks. */
public interface Forge {
    /** {@code id} outlasts a rename. */
    record Project(long id, String path, String url, String defaultBranch) {}

    record User(long id, String name) {}

    record Issue(
            long number, String title, String text, User author, boolean open, List<String> labels, Instant updatedAt) {
        public boolean has(String label) {
            return labels.stream().anyMatch(label::equalsIgnoreCase);
        }
    }

    /** The event that put a label on an issue. */
    record Labelling(long id, User by, Instant at) {}

    /** An issue or a pull request. GitLab numbers the two apart. */
    record Place(long number, boolean pullRequest) {}

    /** {@code file} is set for a comment on the diff, and with it {@code line} if it has one. */
    record Comment(
            Kind kind,
            long id,
            User author,
            String text,
            @Nullable String file,
            int line) {

        /** Ids are unique within a kind. */
        public enum Kind {
            PLAIN,
            APPROVAL,
            REVIEW,
            LINE;

            /** Whether it asks for a change by itself, without {@code /coppice}. */
            public boolean asks() {
                return this == REVIEW || this == LINE;
            }
        }

        public String key() {
            return kind + ":" + id;
        }
    }

    /** {@code mayConflict} is only a hint, since forges work it out late. */
    record PullRequest(long number, String url, State state, String commit, String target, boolean mayConflict) {
        /** Where it stands. */
        public enum State {
            OPEN,
            MERGED,
            CLOSED
        }
    }

    /** {@code source} is the path of the project that has the branch: this one, or a fork. */
    record Proposal(String source, String branch, String target, String title, String text, boolean draft) {}

    /** {@code output} is the end of its log, or else its description. */
    record FailedCheck(String name, String output) {}

    Project project() throws IOException;

    /** Whose token it is. */
    User self() throws IOException;

    boolean canWrite(User user) throws IOException;

    /** The open ones. */
    List<Issue> labelled(String label) throws IOException;

    /** Empty if it was deleted or moved, or is a pull request. */
    Optional<Issue> issue(long number) throws IOException;

    /** The latest. */
    Optional<Labelling> labelling(Issue issue, String label) throws IOException;

    /** Who may have changed its title or text at that time or later. Its author stands for whoever is not known. */
    List<User> editorsSince(Issue issue, Instant time) throws IOException;

    /** Oldest first. On GitLab, a pull request's include those on its diff. */
    List<Comment> comments(Place place) throws IOException;

    /** What reviewers have submitted. */
    List<Comment> reviewComments(long pullRequest) throws IOException;

    /** Leaves out resolved threads, where the forge's lists of comments do not tell them already. */
    default List<Comment> withoutResolved(long pullRequest, List<Comment> comments) throws IOException {
        return comments;
    }

    void addComment(Place place, String text) throws IOException;

    void editComment(Place place, long id, String text) throws IOException;

    Optional<PullRequest> findOpen(String source, String branch) throws IOException;

    PullRequest open(Proposal proposal) throws IOException;

    PullRequest pullRequest(long number) throws IOException;

    /** Of its latest commit. */
    List<FailedCheck> failedChecks(PullRequest pullRequest) throws IOException;
}
