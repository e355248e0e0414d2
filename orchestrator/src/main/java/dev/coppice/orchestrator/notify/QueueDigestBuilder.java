package dev.coppice.orchestrator.notify;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.WaitKind;
import dev.coppice.orchestrator.format.AttemptFigureFormatter;
import dev.coppice.orchestrator.queue.TaskJsonMapper;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskStatus;
import dev.coppice.worker.output.TerminalText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reports on the tasks that have ended since the last digest, once nothing more can happen without the user. */
final class QueueDigestBuilder {
    private static final String SPENT_BEFORE = "digest-spent";
    private static final int MOST_IN_A_SECTION = 10;
    private static final int LONGEST_TITLE = 60;
    private static final int LONGEST_DETAIL = 160;

    private final Map<String, Integer> outcomes = new TreeMap<>();
    private final List<String> ready = new ArrayList<>();
    private final List<String> questions = new ArrayList<>();
    private final List<String> landed = new ArrayList<>();
    private final List<String> failed = new ArrayList<>();
    private boolean estimated;

    private QueueDigestBuilder() {}

    static Optional<String> takeIfDrained(TaskTransaction transaction) {
        Tables tables = transaction.tables();
        if (tables.tasks().anyUnderWay()
                && (tables.tasks().count(TaskStatus.RUNNING) > 0
                        || tables.attempts().anyQueuedOrWaiting(Set.of(WaitKind.USAGE_LIMIT, WaitKind.OUTAGE)))) {
            return Optional.empty();
        }
        return take(transaction, null);
    }

    /** {@code stopped} is why nothing starts. Empty if no task has ended since the last. */
    static Optional<String> take(TaskTransaction transaction, @Nullable String stopped) {
        Tables tables = transaction.tables();
        boolean underWay = tables.tasks().anyUnderWay();
        QueueDigestBuilder digest = new QueueDigestBuilder();
        List<Long> ids = tables.digest().take();
        if (ids.isEmpty()) {
            return Optional.empty();
        }
        if (stopped != null) {
            digest.questions.add(stopped);
        }
        digest.addWaiting(tables.attempts().in(StateName.WAITING));
        for (long id : ids) {
            Task task = transaction.task(id);
            // One that a reply has reopened is reported when that ends.
            if (task.ended()) {
                digest.add(task, TaskJsonMapper.of(task, null, transaction.now()));
            }
        }
        double spent = tables.spending().spentEver();
        double before = tables.values().get(SPENT_BEFORE).map(Double::valueOf).orElse(0.0);
        tables.values().set(SPENT_BEFORE, Double.toString(spent));
        String opening = underWay ? "The queue waits for you" : "The queue is empty";
        return Optional.of(digest.text(
                opening,
                Math.max(0, spent - before),
                !underWay && tables.tasks().anyUnfinished()));
    }

    private void addWaiting(List<Attempt> waiting) {
        waiting.stream()
                .collect(Collectors.groupingBy(
                        attempt -> String.valueOf(attempt.state().reason()), TreeMap::new, Collectors.counting()))
                .forEach((reason, count) ->
                        questions.add(count + " waiting, " + TerminalText.line(reason, 2 * LONGEST_DETAIL)));
    }

    private void add(Task stored, TaskJson task) {
        outcomes.merge(stored.ending().label().replace('_', ' '), 1, Integer::sum);
        estimated |= task.attempts().stream().anyMatch(AttemptJson::costEstimated);
        AttemptJson best = task.ranked().get(0);
        String name = best.id() + " " + TerminalText.line(task.title(), LONGEST_TITLE) + ": ";
        boolean open = stored.group() == TaskStatus.REVIEW;
        switch (best.state()) {
            case DONE -> {
                ReviewJson review = best.review();
                if (review != null && review.landed()) {
                    landed.add(name + TerminalText.line(review.message(), LONGEST_DETAIL));
                } else if (open && review != null) {
                    questions.add(name + TerminalText.line(review.message(), LONGEST_DETAIL));
                } else if (open && !best.leakedSecrets().isEmpty()) {
                    questions.add(name + "a secret is in its commits; `coppice show " + best.id() + "`");
                } else if (open && best.needsTestEdits()) {
                    questions.add(
                            name + "it " + EvidenceJson.NEEDS_TEST_EDITS + "; `coppice compare " + task.id() + "`");
                } else if (open) {
                    ready.add(name + NotificationText.diff(best) + ", " + NotificationText.check(best, task)
                            + "; `coppice accept " + best.id() + "`");
                }
            }
            case PLANNED -> {
                if (open) {
                    questions.add(name + "it has a plan; `coppice reply " + best.id() + " --approve`");
                }
            }
            case NO_CHANGES ->
                questions.add(name + "it changed nothing"
                        + (best.finalMessage() == null ? "" : ", and ended with: " + lastLine(best.finalMessage())));
            case CANCELLED -> {}
            default ->
                failed.add(name
                        + TerminalText.line(
                                requireNonNullElse(best.reason(), best.state().label()), LONGEST_DETAIL));
        }
    }

    /** Where an agent puts its question. */
    private static String lastLine(String message) {
        String text = message.strip();
        return TerminalText.line(text.substring(text.lastIndexOf('\n') + 1), LONGEST_DETAIL);
    }

    /** The sums come first, since channels cut the end. */
    private String text(String opening, double cost, boolean followersWait) {
        String counts = outcomes.entrySet().stream()
                .map(entry -> entry.getValue() + " " + entry.getKey())
                .collect(Collectors.joining(", "));
        List<String> parts = new ArrayList<>(List.of(opening + (counts.isEmpty() ? "" : ": " + counts) + ". Cost: "
                + AttemptFigureFormatter.cost(cost, estimated) + "."));
        if (followersWait) {
            questions.add(0, "More tasks follow once you approve a plan.");
        }
        section("Ready to land", ready).ifPresent(parts::add);
        section("Needs an answer", questions).ifPresent(parts::add);
        section("Failed", failed).ifPresent(parts::add);
        section("Landed", landed).ifPresent(parts::add);
        return String.join("\n\n", parts);
    }

    private static Optional<String> section(String heading, List<String> lines) {
        int unlisted = lines.size() - MOST_IN_A_SECTION;
        return lines.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        heading + "\n" + lines.stream().limit(MOST_IN_A_SECTION).collect(Collectors.joining("\n"))
                                + (unlisted > 0 ? "\nand " + unlisted + " more" : ""));
    }
}
