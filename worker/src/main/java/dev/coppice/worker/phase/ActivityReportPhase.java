package dev.coppice.worker.phase;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.egress.RecordedTraffic;
import dev.coppice.worker.egress.TurnTrafficMonitor;
import dev.coppice.worker.layout.HomeChangeFinder;
import dev.coppice.worker.layout.SandboxLayout;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.AgentSpec;
import dev.coppice.worker.spec.Phase;
import java.io.IOException;
import java.util.List;

/** Reports the hosts that the turn used and what it changed in its home, however it ended. */
public record ActivityReportPhase(
        AttemptFolder folder, SandboxLayout layout, AgentSpec agent, TurnTrafficMonitor monitor) implements TurnPhase {

    @Override
    public Phase phase() {
        return Phase.SNAPSHOT;
    }

    @Override
    public PhaseResult run(TurnProgress progress) throws IOException {
        return report(progress).proceed();
    }

    @Override
    public PhaseResult.Stop afterStop(PhaseResult.Stop stop) throws IOException {
        return report(stop.progress()).stop(stop.verdict());
    }

    private TurnProgress report(TurnProgress progress) throws IOException {
        RecordedTraffic traffic = monitor.current();
        List<String> changes = HomeChangeFinder.changes(folder, layout, agent.state());
        List<String> beside = HomeChangeFinder.besideWorktree(folder, layout, changes);
        return progress.with(progress.findings()
                .withWarnings(
                        beside.isEmpty()
                                ? List.of()
                                : List.of("what was written beside the worktree is on no branch: "
                                        + TerminalText.firstFew(beside)))
                .withActivity(
                        traffic.reached(),
                        traffic.refused().stream()
                                .filter(host ->
                                        !agent.setup().optionalHosts().contains(host.replaceFirst(":\\d+$", "")))
                                .toList(),
                        traffic.refusedRoutes(),
                        changes));
    }
}
