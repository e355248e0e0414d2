package dev.coppice.orchestrator.keys;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.config.AgentDefinition;
import dev.coppice.orchestrator.config.Profile;
import dev.coppice.orchestrator.config.SecretSource;
import dev.coppice.worker.spec.Secrets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * One task's secrets. Each is read once, when the task is queued, so that a password manager need not be unlocked at
 * night. Every call may block.
 */
public final class Purse {
    private final Map<String, String> own;
    private final Supplier<Map<String, String>> shared;
    private final Map<SecretSource, String> values = new ConcurrentHashMap<>();

    Purse(Map<String, String> own, Supplier<Map<String, String>> shared) {
        this.own = own;
        this.shared = shared;
    }

    public Map<String, String> environment() {
        Map<String, String> environment = new HashMap<>(shared.get());
        environment.putAll(own);
        return environment;
    }

    /** Gathers what an agent needs under a profile, and says what is missing. */
    public Grant grant(String name, AgentDefinition agent, Profile profile) {
        List<Grant.Missing> missing = new ArrayList<>();
        Map<String, SecretSource> sources = new TreeMap<>(profile.secrets());
        sources.putAll(agent.secrets());
        Map<String, String> secrets = new TreeMap<>();
        sources.forEach((variable, source) ->
                read(source, "the secret " + variable, missing).ifPresent(value -> secrets.put(variable, value)));
        if (agent.key() != null) {
            read(agent.key(), "the key of " + name, missing);
        }
        return new Grant(
                List.copyOf(sources.keySet()),
                new Secrets(new ApiKey(this, agent), secrets, environment()),
                missing.stream().findFirst());
    }

    /** No key and no secret. */
    public Secrets nothing() {
        return new Secrets(ApiKey.NONE, Map.of(), environment());
    }

    private Optional<String> read(SecretSource source, String what, List<Grant.Missing> missing) {
        try {
            Optional<String> value = read(source);
            if (value.isEmpty()) {
                missing.add(new Grant.Missing(
                        "waiting for " + what + ": " + source.env()
                                + " is not set; export it and run any coppice command, such as `coppice list`",
                        List.of(requireNonNull(source.env()))));
            }
            return value;
        } catch (Refusal e) {
            missing.add(new Grant.Missing("waiting for " + what + ": " + e.getMessage(), List.of()));
            return Optional.empty();
        }
    }

    /** Refuses a file or command that fails. */
    synchronized Optional<String> read(SecretSource source) {
        Optional<String> value = Optional.ofNullable(values.get(source)).or(() -> source.read(environment()));
        value.ifPresent(found -> values.put(source, found));
        return value;
    }

    void forget(SecretSource source) {
        values.remove(source);
    }
}
