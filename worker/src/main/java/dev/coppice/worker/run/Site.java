package dev.coppice.worker.run;

import dev.coppice.worker.files.Journal;
import dev.coppice.worker.machine.Machine;
import dev.coppice.worker.process.Launch;
import dev.coppice.worker.spec.AttemptSpec;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.Secrets;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.warm.Stores;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What every part of a turn works with. */
record Site(
        AttemptSpec spec,
        AttemptFolder folder,
        Machine machine,
        Stage stage,
        Secrets secrets,
        TurnObserver observer,
        Stores stores,
        StepRunner steps) {
    Sandboxes sandboxes() {
        return new Sandboxes(spec, stage, machine, secrets);
    }

    Path journal() {
        return folder.turn(spec.turn());
    }

    /** Runs an action of the git scripts as a silent step. */
    StepResult git(String action, Phase phase, Map<String, String> variables, List<Mount> mounts, Step.Stopper stop)
            throws IOException, InterruptedException {
        Journal.Source<Launch> launch = () -> sandboxes().git(action, variables, mounts, scratch(action));
        return steps.run(new Step(action, phase, null, StreamFormat.TEXT, null, launch, stop));
    }

    Path scratch(String action) {
        return journal().resolve(action).resolve("scratch");
    }

    /** Where an action leaves its results. */
    Path out(String action) {
        return scratch(action).resolve("out");
    }
}
