package dev.coppice.orchestrator.task;

/** An attempt's name, such as {@code 12.1}. */
public record AttemptId(long task, int number) {
    @Override
    public String toString() {
        return task + "." + number;
    }
}
