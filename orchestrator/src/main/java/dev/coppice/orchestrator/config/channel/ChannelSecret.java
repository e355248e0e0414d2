package dev.coppice.orchestrator.config.channel;

import com.fasterxml.jackson.annotation.JsonCreator;
import dev.coppice.orchestrator.config.secret.SecretSource;
import dev.coppice.orchestrator.error.Refusal;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A channel's URL, token or password: written out in the configuration, or fetched from a source. */
public final class ChannelSecret {
    private final @Nullable String literal;
    private final @Nullable SecretSource source;

    private ChannelSecret(@Nullable String literal, @Nullable SecretSource source) {
        this.literal = literal;
        this.source = source;
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static ChannelSecret written(String literal) {
        if (literal.isBlank()) {
            throw new IllegalArgumentException("the value is empty; write it out, or name its source as {env: NAME}");
        }
        return new ChannelSecret(literal.strip(), null);
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static ChannelSecret from(SecretSource source) {
        return new ChannelSecret(null, source);
    }

    /** Blocks to fetch the value, or refuses with the cause and the fix. */
    public String read(Map<String, String> environment) {
        if (source == null) {
            return Objects.requireNonNull(literal);
        }
        return source.read(environment)
                .orElseThrow(() -> Refusal.badInput(this + " is not set; export it and run `coppice notify test`"));
    }

    @Nullable
    String literal() {
        return literal;
    }

    @Nullable
    String variable() {
        return source == null ? null : source.env();
    }

    /** Differs where the configuration differs. It may hold the secret. */
    String identity() {
        return source == null ? "=" + literal : source.identity();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ChannelSecret secret && identity().equals(secret.identity());
    }

    @Override
    public int hashCode() {
        return identity().hashCode();
    }

    @Override
    public String toString() {
        return source == null ? "the value in config.yaml" : source.describe();
    }
}
