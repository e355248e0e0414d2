package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.change.Change;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.snapshot.GitFilterBypassScan;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps plain text from paths that the target stores through a filter, such as git-crypt. No turn can put it there, but
 * the target may have rules that the base had not. Blocks.
 */
record GitFilterBypassGuard(TaskRepositoryOpener repositories, ResultToLand request, Change change) {

    /** {@code commit} is what would land or be pushed, and {@code target} the commit that it joins. */
    void refuseClearText(String commit, String target) throws IOException {
        SourceRepository source = repositories.source(request.task());
        List<String> files = GitFilterBypassScan.joining(source, commit, target, () -> usersCommits(source));
        if (!files.isEmpty()) {
            throw Refusal.badInput(request.unchanged() + "only your git filter may store "
                    + TerminalText.firstFew(files) + ", which "
                    + request.attempt().id()
                    + " holds in the clear; commit that yourself, and queue the rest again from there");
        }
    }

    /** Those in the result's history that were made on the host, where the filter runs. */
    private List<String> usersCommits(SourceRepository source) throws IOException {
        List<String> commits = new ArrayList<>(change.foreign());
        commits.add(request.lineage().base());
        String agents = " " + request.agentAuthor().email();
        source.git()
                .run(
                        "rev-list",
                        "--no-commit-header",
                        "--format=%H %ce",
                        change.commit(),
                        "^" + change.foreign().get(0))
                .lines()
                .filter(line -> !line.endsWith(agents))
                .forEach(line -> commits.add(line.substring(0, line.indexOf(' '))));
        return commits;
    }
}
