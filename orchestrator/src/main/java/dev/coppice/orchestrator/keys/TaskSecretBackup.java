package dev.coppice.orchestrator.keys;

import dev.coppice.orchestrator.install.SupervisorPipe;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/** The tasks' secrets, copied to the supervisor's memory, from which the server after a crash goes on. */
final class TaskSecretBackup {
    private static final String SHELL = "shell-";
    private static final String TASK = "task-";

    private final SupervisorPipe supervisor;
    /** Many tasks come from one shell, which is kept once. */
    private final Map<Map<String, String>, String> shellNames = new HashMap<>();

    /** A task's part. {@code keyShell} brings its model's key, and {@code values} are the secrets that were read for it. */
    record TaskKeys(
            Map<String, String> shell, Map<String, String> keyShell, long queuedAt, Map<String, String> values) {}

    private record Stored(String shell, String keyShell, long queuedAt, Map<String, String> values) {}

    private record Shell(Map<String, String> variables) {}

    TaskSecretBackup(SupervisorPipe supervisor) {
        this.supervisor = supervisor;
    }

    Map<Long, TaskKeys> tasks() {
        Map<Long, TaskKeys> tasks = new HashMap<>();
        Map<String, Map<String, String>> shells = new HashMap<>();
        for (String name : supervisor.names()) {
            if (name.startsWith(TASK)) {
                Stored stored = supervisor.kept(name, Stored.class).orElseThrow();

                tasks.put(
                        Long.valueOf(name.substring(TASK.length())),
                        new TaskKeys(
                                shells.computeIfAbsent(stored.shell(), this::shell),
                                shells.computeIfAbsent(stored.keyShell(), this::shell),
                                stored.queuedAt(),
                                stored.values()));
            }
        }
        return tasks;
    }

    private Map<String, String> shell(String name) {
        return supervisor.kept(name, Shell.class).map(Shell::variables).orElse(Map.of());
    }

    /** Returns the names that it is kept under. */
    synchronized List<String> keep(long task, TaskKeys keys) {
        Stored stored = new Stored(keepShell(keys.shell()), keepShell(keys.keyShell()), keys.queuedAt(), keys.values());
        supervisor.keep(TASK + task, stored);
        return List.of(stored.shell(), stored.keyShell(), TASK + task);
    }

    private String keepShell(Map<String, String> shell) {
        return shellNames.computeIfAbsent(shell, variables -> {
            String name = SHELL + UUID.randomUUID();
            supervisor.keep(name, new Shell(variables));
            return name;
        });
    }

    /** Forgets all other tasks. */
    synchronized void keepOnly(Supplier<Map<Long, TaskKeys>> tasks) {
        Set<String> used = new HashSet<>();
        tasks.get().forEach((task, keys) -> used.addAll(keep(task, keys)));
        shellNames.values().retainAll(used);
        supervisor.names().stream()
                .filter(name -> (name.startsWith(TASK) || name.startsWith(SHELL)) && !used.contains(name))
                .forEach(name -> supervisor.keep(name, null));
    }
}
