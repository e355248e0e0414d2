package dev.coppice.orchestrator.keys;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The variables of the shells that lately called the server, each kept apart, so that one shell's key never meets
 * another's base URL. In memory only.
 */
final class ShellEnvironments {
    private static final int MOST = 8;

    private Map<String, String> servers;
    private final Deque<Shell> shells = new ArrayDeque<>();
    private final Set<String> awaited = ConcurrentHashMap.newKeySet();
    private long calls;

    record Shell(long call, Map<String, String> variables) {}

    record Copy(long calls, List<Shell> shells) {}

    /** {@code servers} are the variables that the server was started with. */
    ShellEnvironments(Map<String, String> servers) {
        this.servers = Map.copyOf(servers);
    }

    /** Keeps what an agent might read. */
    synchronized void remember(Map<String, String> shell, Predicate<String> ofAnAgent) {
        Map<String, String> kept = new HashMap<>(shell);
        kept.keySet().removeIf(name -> !ofAnAgent.test(name) && !awaited.contains(name));
        if (!kept.isEmpty()) {
            shells.removeIf(known -> known.variables().equals(kept));
            shells.addFirst(new Shell(++calls, kept));
        }
        if (shells.size() > MOST) {
            shells.removeLast();
        }
    }

    synchronized void demoteServers() {
        shells.addLast(new Shell(++calls, servers));
        servers = Map.of();
    }

    synchronized Copy copy() {
        return new Copy(calls, List.copyOf(shells));
    }

    /** The server's own shell is among these already. */
    synchronized void restore(Copy copy) {
        calls = copy.calls();
        shells.addAll(copy.shells());
        servers = Map.of();
    }

    /** A mark for {@link #since}. */
    synchronized long now() {
        return calls;
    }

    /** The newest first, and the server's own last. */
    synchronized List<Map<String, String>> since(long mark) {
        return Stream.concat(
                        shells.stream().filter(shell -> shell.call() > mark).map(Shell::variables), Stream.of(servers))
                .toList();
    }

    /** The variables that a task has missed, or found with another account's key. */
    Set<String> awaited() {
        return awaited;
    }
}
