package dev.coppice.worker.spec;

import java.util.Optional;

/** Supplies the gateway's credential. Both methods may block. */
public interface ModelKeySource {
    /** Empty while the key is not known, as after a restart of the server. */
    Optional<ModelKey> current();

    /** Called once when the upstream refuses a key. Empty when there is no other to try. */
    Optional<ModelKey> replace(ModelKey refused);
}
