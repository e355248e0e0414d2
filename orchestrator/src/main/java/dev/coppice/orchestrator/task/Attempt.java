package dev.coppice.orchestrator.task;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Findings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One agent's try at a task. All that it shows is derived from its turns, of which it has at least one. */
public record Attempt(AttemptId id, ChosenAgentAndModel choice, List<Turn> turns) {
    private static final Pattern COMMIT_MESSAGE = Pattern.compile("(?ms)^```commit[ \\t]*\\R(.{1,10000}?)^```");

    public static Attempt queued(AttemptId id, ChosenAgentAndModel choice, boolean planOnly) {
        return new Attempt(
                id,
                choice,
                List.of(Turn.of(1, new TurnInstruction(TurnKind.TASK, "", planOnly, null), new AttemptState.Queued())));
    }

    public Attempt with(ChosenAgentAndModel other) {
        return new Attempt(id, other, turns);
    }

    /** The latest. */
    public Turn turn() {
        return turns.get(turns.size() - 1);
    }

    public AttemptState state() {
        return requireNonNull(turn().state());
    }

    public boolean is(StateName name) {
        return state().name() == name;
    }

    public boolean ended() {
        return state().ended();
    }

    /** Whether a sandbox of its latest turn may exist. */
    public boolean launched() {
        return turn().launch() != null;
    }

    /** Set while its sandbox is being stopped. */
    public Optional<String> stopReason() {
        return Optional.ofNullable(turn().launch()).map(Turn.Launch::stopReason);
    }

    public @Nullable Instant startedAt() {
        return turns.stream()
                .map(Turn::startedAt)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** What its turns found together. The message, the error and the check are those of the latest alone. */
    public Findings findings() {
        Turn last = turn();
        boolean neverRan = ended()
                && last.startedAt() == null
                && last.endedAs(Ending.CANCELLED)
                && last.findings().equals(Findings.NONE);
        return findingsOf(neverRan ? earlierTurns() : turns);
    }

    /** The conversation for its latest turn to resume. An agent that never got an answer may not have saved one. */
    public Optional<String> session() {
        Findings found = findings();
        boolean lost = turns.size() > 1 && turns.get(turns.size() - 2).endedAs(Ending.NOT_RESUMED);
        return Optional.ofNullable(found.session()).filter(id -> found.spent().tokens() != null && !lost);
    }

    public List<Turn> earlierTurns() {
        return turns.subList(0, turns.size() - 1);
    }

    public static Findings findingsOf(List<Turn> turns) {
        return turns.stream()
                .map(Turn::findings)
                .reduce((earlier, later) -> later.after(earlier))
                .orElse(Findings.NONE);
    }

    /** The turn that the user last asked for, and the repairs and resumptions that followed it. They share its limits. */
    public List<Turn> sinceUser() {
        int first = turns.size() - 1;
        while (first > 0 && !turns.get(first).instruction().kind().byUser()) {
            first--;
        }
        return turns.subList(first, turns.size());
    }

    /** Whether the first of {@link #sinceUser} is of this kind. */
    public boolean askedAs(TurnKind kind) {
        return sinceUser().get(0).instruction().kind() == kind;
    }

    public long repairs() {
        return sinceUser().stream()
                .filter(turn -> turn.instruction().kind() == TurnKind.REPAIR)
                .count();
    }

    /** How much of its budget the agent has used since the user last asked for a turn. */
    public Duration agentTime() {
        return sinceUser().stream().map(Turn::agentTime).reduce(Duration.ZERO, Duration::plus);
    }

    public List<Turn> beforeUser() {
        return turns.subList(0, turns.size() - sinceUser().size());
    }

    /** The latest plan, until it is approved. It outlasts an amendment that fails or is cancelled. */
    public Optional<String> plan() {
        return turns.stream()
                .filter(turn -> ended() && turn().instruction().planOnly() && turn.endedAs(Ending.PLANNED))
                .reduce((earlier, later) -> later)
                .map(turn -> requireNonNullElse(turn.findings().finalMessage(), ""));
    }

    /** The latest that the agent has written for its whole change. */
    public Optional<String> commitMessage() {
        return turns.stream()
                .flatMap(turn -> COMMIT_MESSAGE
                        .matcher(requireNonNullElse(turn.findings().finalMessage(), ""))
                        .results())
                .map(block -> TerminalText.plain(block.group(1)).strip())
                .filter(message -> !message.isEmpty())
                .reduce((earlier, later) -> later);
    }

    /** The first line of the agent's last message. */
    public String summary() {
        String message = requireNonNullElse(findings().finalMessage(), "").strip();
        return TerminalText.line(message.lines().findFirst().orElse(""), 200);
    }
}
