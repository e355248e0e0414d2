package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.doctor.TrialDiagnoser;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.execution.UnqueuedTurnSpec;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.worker.git.TemporaryRefs;
import dev.coppice.worker.phase.ExceptionExplainer;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.shell.Trial;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.threads.VertxFactory;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Wires up {@code coppice doctor --run}. */
final class TrialLauncher {
    private TrialLauncher() {}

    static List<DoctorFinding> run(
            CoppiceFolders folders, Map<String, String> environment, TaskRequest task, Consumer<String> progress) {
        ShellLauncher.silenceLog(environment);
        try (TemporaryRefs temporaryRefs = new TemporaryRefs()) {
            UnqueuedTurnSpec given = UnqueuedTurnSpec.of(new ConfigLoader(folders), environment, task, temporaryRefs);
            TurnSpec spec = given.spec();
            if (spec.setup() == null
                    && spec.check() == null
                    && spec.project().services().isEmpty()) {
                return List.of(DoctorFinding.warning(
                        "run", "there is no setup, service or check to try", "run `coppice init`"));
            }
            if (!given.turnSecrets().canMask()) {
                throw Refusal.badInput(
                        given.turnSecrets().missing().orElseThrow().describe("export it first"));
            }
            Trial trial = new Trial(
                    VertxFactory.create(2),
                    folders.attempts(),
                    spec,
                    given.turnSecrets().secrets());
            return new TrialDiagnoser(spec, environment)
                    .of(trial.run(
                            ProgramFinder.find("strace", ProgramFinder.searchPath(environment))
                                    .orElse(null),
                            progress));
        } catch (IOException e) {
            throw Refusal.unavailable(ExceptionExplainer.explain(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Refusal.unavailable("the run was interrupted");
        }
    }
}
