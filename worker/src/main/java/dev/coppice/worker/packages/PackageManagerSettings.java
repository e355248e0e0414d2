package dev.coppice.worker.packages;

import dev.coppice.worker.spec.Registry;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One package manager's settings. They are rebuilt from a list of harmless fields, never copied. */
interface PackageManagerSettings {
    /** Those that the user set, with their credentials. */
    Stream<Registry> registries();

    /** Folders of packages on this machine that its settings name. */
    default Stream<Path> folders() {
        return Stream.empty();
    }

    /** The files of certificates that its settings name. */
    default Stream<Path> authorities() {
        return Stream.empty();
    }

    /** Those that the tool uses besides, as far as it can tell without network. */
    default Stream<SanitizedRegistryUrl> defaults() {
        return Stream.empty();
    }

    void addTo(SandboxPackageConfig setup, @Nullable Integer proxyPort);
}
