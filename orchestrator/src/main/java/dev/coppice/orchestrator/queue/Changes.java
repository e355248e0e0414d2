package dev.coppice.orchestrator.queue;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Tells whoever listens that a task changed, after the change is stored. */
public final class Changes {
    /** Published in place of a task's id when the queue as a whole changed. */
    public static final String QUEUE = "";

    private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();

    /** The listener gets a task's id, on any thread, and must not block. Run the result to unsubscribe. */
    public Runnable subscribe(Consumer<String> listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    public void publish(String taskId) {
        listeners.forEach(listener -> listener.accept(taskId));
    }
}
