package dev.coppice.orchestrator.keys;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.config.AgentDefinition;
import dev.coppice.worker.spec.ModelKey;
import dev.coppice.worker.spec.ModelKeys;
import java.util.Map;
import java.util.Optional;

/** An agent's API key, as the gateway asks for it. */
record ApiKey(Purse purse, AgentDefinition agent) implements ModelKeys {
    static final ModelKeys NONE = new ModelKeys() {
        @Override
        public Optional<ModelKey> current() {
            return Optional.empty();
        }

        @Override
        public Optional<ModelKey> replace(ModelKey refused) {
            return Optional.empty();
        }
    };

    @Override
    public Optional<ModelKey> current() {
        if (agent.key() == null) {
            return Optional.of(new ModelKey("", Map.of()));
        }
        String[] header = requireNonNullElse(agent.keyHeader(), "Authorization: Bearer {key}")
                .split(": ", 2);
        try {
            // Password managers print notes on the lines below the password.
            return purse.read(agent.key())
                    .flatMap(text -> text.lines().findFirst())
                    .map(key -> new ModelKey(key, Map.of(header[0], header[1].replace("{key}", key))));
        } catch (Refusal unreadable) {
            return Optional.empty();
        }
    }

    /** A file or command may give a newer key by now. */
    @Override
    public Optional<ModelKey> replace(ModelKey refused) {
        if (agent.key() != null) {
            purse.forget(agent.key());
        }
        return current().filter(key -> !key.equals(refused));
    }
}
