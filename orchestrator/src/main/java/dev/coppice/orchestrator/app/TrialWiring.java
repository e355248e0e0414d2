package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.settings.Settings;
import dev.coppice.orchestrator.doctor.TrialFindings;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.execution.DryRun;
import dev.coppice.orchestrator.install.Folders;
import dev.coppice.worker.git.TemporaryRefs;
import dev.coppice.worker.process.Programs;
import dev.coppice.worker.shell.Trial;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.turn.TurnRunner;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Wires up {@code coppice doctor --run}. */
final class TrialWiring {
    private TrialWiring() {}

    static List<DoctorFinding> run(
            Folders folders, Map<String, String> environment, TaskRequest task, Consumer<String> progress) {
        ShellWiring.silenceLog(environment);
        try (TemporaryRefs temporaryRefs = new TemporaryRefs()) {
            DryRun dryRun = DryRun.of(new Settings(folders), environment, task, temporaryRefs);
            TurnSpec spec = dryRun.spec();
            if (spec.setup() == null
                    && spec.check() == null
                    && spec.project().services().isEmpty()) {
                return List.of(DoctorFinding.warning(
                        "run", "there is no setup, service or check to try", "run `coppice init`"));
            }
            if (!dryRun.turnSecrets().canMask()) {
                throw Refusal.badInput(
                        dryRun.turnSecrets().missing().orElseThrow().describe("export it first"));
            }
            Trial trial = new Trial(
                    VertxFactory.create(),
                    folders.attempts(),
                    spec,
                    dryRun.turnSecrets().secrets());
            return new TrialFindings(spec, environment)
                    .of(trial.run(
                            Programs.find("strace", Programs.searchPath(environment))
                                    .orElse(null),
                            progress));
        } catch (IOException e) {
            throw Refusal.unavailable(TurnRunner.explain(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Refusal.unavailable("the run was interrupted");
        }
    }
}
