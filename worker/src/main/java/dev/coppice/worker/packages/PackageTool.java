package dev.coppice.worker.packages;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One package manager's settings. They are rebuilt from a list of harmless fields, never copied. */
interface PackageTool {
    /** Those that the user set. */
    Stream<RegistryUrl> registries();

    /** Those that the tool uses besides, as far as it can tell without network. */
    Stream<RegistryUrl> defaults();

    void addTo(ToolSetup setup, @Nullable Integer proxyPort);
}
