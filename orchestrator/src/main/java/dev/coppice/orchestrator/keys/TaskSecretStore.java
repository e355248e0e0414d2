package dev.coppice.orchestrator.keys;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.install.SupervisorPipe;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Holds each task's secrets until it has ended, in memory only. */
public final class TaskSecretStore {
    private final ConfigLoader settings;
    private final UserEnvironment user;
    private final LoginRefreshers logins;
    private final TaskSecretBackup backup;
    private final Map<Long, Kept> byTask = new ConcurrentHashMap<>();

    private record Kept(TaskSecrets secrets, Instant at) {}

    /** For a process with no supervisor. */
    public TaskSecretStore(ConfigLoader settings, UserEnvironment user) {
        this(settings, user, SupervisorPipe.none());
    }

    public TaskSecretStore(ConfigLoader settings, UserEnvironment user, SupervisorPipe supervisor) {
        this.settings = settings;
        this.user = user;
        this.logins = new LoginRefreshers(settings.folders().home());
        backup = new TaskSecretBackup(supervisor);
        Map<Map<String, String>, Map<String, String>> read = new HashMap<>();
        backup.tasks()
                .forEach((task, keys) -> byTask.put(
                        task,
                        new Kept(secrets(read.computeIfAbsent(keys.shell(), user::accepted), keys), Instant.now())));
    }

    /** The secrets of a new task. Its own shell's variables come first, so that two tasks can use different keys. */
    public TaskSecrets secretsFor(@Nullable Map<String, String> variables) {
        user.handOver(variables);
        Map<String, String> shell = UserEnvironment.usable(variables);
        return secrets(
                user.accepted(variables),
                new TaskSecretBackup.TaskKeys(
                        shell, shell, shell.isEmpty() ? 0 : user.shells().now(), Map.of()));
    }

    private TaskSecrets secrets(Map<String, String> own, TaskSecretBackup.TaskKeys keys) {
        return new TaskSecrets(settings, own, keys, user::variables, user.shells(), logins);
    }

    /** Holds the secrets until {@link #forgetEnded} finds that the task has ended, or was never stored. */
    public void keep(long task, TaskSecrets secrets) {
        byTask.put(task, new Kept(secrets, Instant.now()));
        backup.keep(task, secrets.keys());
    }

    /** For a task that an earlier server queued, so that its secrets too are read only once. */
    public void adopt(long task) {
        byTask.computeIfAbsent(task, id -> new Kept(freshSecrets(), Instant.now()));
    }

    /** Reads the task's secrets afresh, since a retry may be for a key that was wrong. */
    public void renew(long task, Map<String, String> variables) {
        keep(task, secretsFor(variables));
    }

    /** Lets tasks take their model's key from this shell. Their other secrets and variables stay their own. */
    public void offerKey(Set<Long> tasks, Map<String, String> variables) {
        Map<String, String> keyShell = UserEnvironment.usable(variables);
        for (long task : tasks) {
            keep(task, secretsOf(task).takingKeyFrom(keyShell));
        }
    }

    /** The one that is kept for the task, or else a fresh one. */
    public TaskSecrets secretsOf(long task) {
        Kept kept = byTask.get(task);
        return kept == null ? freshSecrets() : kept.secrets();
    }

    /** Reads each secret anew, and lasts only as long as its caller holds it. */
    public TaskSecrets freshSecrets() {
        return secrets(Map.of(), new TaskSecretBackup.TaskKeys(Map.of(), Map.of(), 0, Map.of()));
    }

    /**
     * Drops the secrets of tasks that are over, however that came about.
     *
     * @param keptBefore spares newer ones, since they are kept before their task is stored or reopened
     * @param ended picks those of the given tasks that have ended or do not exist
     */
    public void forgetEnded(Instant keptBefore, UnaryOperator<Set<Long>> ended) {
        Map<Long, Kept> old = new HashMap<>(byTask);
        old.values().removeIf(kept -> !kept.at().isBefore(keptBefore));
        if (!old.isEmpty()) {
            ended.apply(Set.copyOf(old.keySet())).forEach(task -> byTask.remove(task, old.get(task)));
        }
        // This also brings the copy up to the secrets that were read late.
        backup.keepOnly(() -> byTask.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().secrets().keys())));
    }
}
