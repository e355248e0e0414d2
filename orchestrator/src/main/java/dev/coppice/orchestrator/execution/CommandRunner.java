package dev.coppice.orchestrator.execution;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnResult;
import java.io.IOException;
import java.util.List;

/** Runs a task's setup and one command or agent on any commit, in a fresh sandbox that is thrown away. Blocks. */
public interface CommandRunner {
    /**
     * An attempt runs one command of each name at a time.
     *
     * @param name one word, such as "metric"
     * @param forEvidence whether it runs as the attempt's own check did, and waits for a worker however long that takes
     */
    record Command(String name, String script, boolean forEvidence) {
        public Command(String name, String script) {
            this(name, script, false);
        }
    }

    /** What an agent is asked at the task's base. It can read {@code commits} too. */
    record Question(String name, ChosenAgentAndModel agent, String prompt, List<String> commits) {}

    /** The command takes the place of the check in the result. */
    TurnResult run(Task task, Attempt attempt, String commit, Command command, TurnObserver observer)
            throws IOException, InterruptedException, MissingSecretException;

    /** The answer is the final message. One that an earlier server began here is followed, and not asked again. */
    TurnResult ask(Task task, Question question, TurnObserver observer)
            throws IOException, InterruptedException, MissingSecretException;

    /** Ends what an earlier server left running under this name. */
    void abandon(AttemptId id, String name) throws IOException, InterruptedException;
}
