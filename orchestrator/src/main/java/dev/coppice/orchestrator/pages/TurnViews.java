package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TurnJson;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.webui.view.StateBadge;
import dev.coppice.webui.view.TurnView;
import dev.coppice.worker.output.TerminalText;
import java.util.List;

/** Turns an attempt's turns into the conversation on its page. */
final class TurnViews {
    private TurnViews() {}

    static List<TurnView> of(AttemptJson attempt, boolean script) {
        return attempt.turns().stream().map(turn -> of(turn, script)).toList();
    }

    private static String title(TurnKind kind) {
        return switch (kind) {
            case TASK -> "Task";
            case REPLY -> "Reply";
            case APPROVAL -> "Approval";
            case ATTACH -> "In your terminal";
            case REPAIR -> "Repair, asked by Coppice";
            case MERGE -> "Merge, asked by Coppice";
            case RESUME -> "Resumed by Coppice";
        };
    }

    private static TurnView of(TurnJson turn, boolean script) {
        StateName state = turn.state();
        return new TurnView(
                turn.number(),
                title(turn.kind()),
                TerminalText.plain(turn.instruction()).strip(),
                state == null ? null : StateBadge.of(state.label()),
                state == null || state.ended(),
                TaskViews.plain(turn.reason()),
                turn.startedAt(),
                turn.startedAt() == null ? null : TaskViews.duration(turn.workedSeconds()),
                turn.costUsd(),
                turn.costEstimated(),
                TaskViews.plain(turn.finalMessage()),
                !script,
                turn.commits().stream()
                        .map(commit -> new TurnView.Commit(commit.id(), commit.subject()))
                        .toList(),
                TaskViews.plain(turn.errorLines()),
                TaskViews.check(turn.check()),
                TaskViews.plain(turn.nextReply()));
    }
}
