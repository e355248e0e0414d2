package dev.coppice.worker.egress;

import dev.coppice.worker.spec.ModelKey;
import dev.coppice.worker.spec.ModelKeySource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** One key, and perhaps one more to replace it. */
final class FakeKeys implements ModelKeySource {
    final AtomicInteger replacements = new AtomicInteger();
    volatile ModelKey current;
    volatile ModelKey spare;

    FakeKeys(String secret) {
        current = key(secret);
    }

    static ModelKey key(String secret) {
        return new ModelKey(secret, Map.of("x-api-key", secret));
    }

    @Override
    public Optional<ModelKey> current() {
        return Optional.ofNullable(current);
    }

    @Override
    public Optional<ModelKey> replace(ModelKey refused) {
        replacements.incrementAndGet();
        if (spare != null) {
            current = spare;
        }
        return Optional.ofNullable(spare);
    }
}
