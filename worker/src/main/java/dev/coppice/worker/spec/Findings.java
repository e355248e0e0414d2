package dev.coppice.worker.spec;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a turn found out, or several turns together. Secrets are masked.
 *
 * @param work null while the attempt has changed nothing
 * @param session the agent's own id for the conversation
 * @param errorLines the last output of the phase that failed
 * @param refusedRoutes what the model gateway would not forward, each as a method and a path
 */
public record Findings(
        @Nullable SavedWork work,
        ModelUsage spent,
        @Nullable String session,
        @Nullable String finalMessage,
        @Nullable String errorLines,
        @Nullable CheckResult check,
        List<String> reachedHosts,
        List<String> blockedHosts,
        List<String> refusedRoutes,
        List<String> homeChanges,
        List<String> includedFiles,
        List<String> warnings) {

    public static final Findings NONE = ofError(null);

    /** These findings of a later turn, with what still holds of the earlier ones. */
    public Findings after(Findings earlier) {
        return new Findings(
                work == null ? earlier.work : work.after(earlier.work),
                spent.equals(ModelUsage.NOTHING) ? earlier.spent : spent,
                session == null ? earlier.session : session,
                finalMessage,
                errorLines,
                check,
                union(earlier.reachedHosts, reachedHosts),
                union(earlier.blockedHosts, blockedHosts),
                union(earlier.refusedRoutes, refusedRoutes),
                union(earlier.homeChanges, homeChanges),
                union(earlier.includedFiles, includedFiles),
                union(earlier.warnings, warnings));
    }

    public Findings with(@Nullable SavedWork other, @Nullable CheckResult checked) {
        return changed(copy -> {
            copy.work = other;
            copy.check = checked;
        });
    }

    public Findings withWarnings(List<String> more) {
        return changed(copy -> copy.warnings = union(warnings, more));
    }

    public Findings withAgentReport(ModelUsage usage, @Nullable String conversation, @Nullable String message) {
        return changed(copy -> {
            copy.spent = usage;
            copy.session = conversation;
            copy.finalMessage = message;
        });
    }

    public Findings withSpent(ModelUsage total) {
        return changed(copy -> copy.spent = total);
    }

    public Findings withErrorLines(@Nullable String lines) {
        return changed(copy -> copy.errorLines = lines);
    }

    public Findings withActivity(
            List<String> reached, List<String> blocked, List<String> routes, List<String> changes) {
        return changed(copy -> {
            copy.reachedHosts = reached;
            copy.blockedHosts = blocked;
            copy.refusedRoutes = routes;
            copy.homeChanges = changes;
        });
    }

    /** Findings that hold nothing but the last output of a failure. */
    public static Findings ofError(@Nullable String lines) {
        List<String> none = List.of();
        return new Findings(null, ModelUsage.NOTHING, null, null, lines, null, none, none, none, none, none, none);
    }

    static List<String> union(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }

    private Findings changed(Consumer<Copy> change) {
        Copy copy = new Copy();
        change.accept(copy);
        return new Findings(
                copy.work,
                copy.spent,
                copy.session,
                copy.finalMessage,
                copy.errorLines,
                copy.check,
                copy.reachedHosts,
                copy.blockedHosts,
                copy.refusedRoutes,
                copy.homeChanges,
                includedFiles,
                copy.warnings);
    }

    private final class Copy {
        private @Nullable SavedWork work = work();
        private ModelUsage spent = spent();
        private @Nullable String session = session();
        private @Nullable String finalMessage = finalMessage();
        private @Nullable String errorLines = errorLines();
        private @Nullable CheckResult check = check();
        private List<String> reachedHosts = reachedHosts();
        private List<String> blockedHosts = blockedHosts();
        private List<String> refusedRoutes = refusedRoutes();
        private List<String> homeChanges = homeChanges();
        private List<String> warnings = warnings();
    }
}
