package dev.coppice.webui.view;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The change that a page shows, and to which its Accept is tied.
 *
 * @param from null where the page does not show what the target gains, as against a sibling
 * @param remarks what it holds beside the attempt's own work, or leaves out
 */
public record ChangeToAcceptView(
        @Nullable String target, @Nullable String from, String commit, List<String> remarks) {

    public String shortCommit() {
        return commit.substring(0, 10);
    }
}
