package dev.coppice.orchestrator.queue;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Tells whoever listens that a task changed, after the change is stored. */
public final class TaskUpdateFeed {
    /** Published in place of a task's id when the queue as a whole changed. */
    public static final String QUEUE = "";

    private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<String>> viewers = new CopyOnWriteArrayList<>();

    /** The listener gets a task's id, on any thread, and must not block. */
    public void subscribe(Consumer<String> listener) {
        listeners.add(listener);
    }

    /** As {@link #subscribe}, and also hears of a running attempt's progress, which frees no slot. */
    public void view(Consumer<String> viewer) {
        viewers.add(viewer);
    }

    void progressed(String taskId) {
        viewers.forEach(viewer -> viewer.accept(taskId));
    }

    public void publish(String taskId) {
        listeners.forEach(listener -> listener.accept(taskId));
        progressed(taskId);
    }
}
