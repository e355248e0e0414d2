package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.agents.CheckoutAgentSetupFinder;
import dev.coppice.orchestrator.config.settings.HomeSettings;
import dev.coppice.orchestrator.config.settings.RepositorySettings;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.worker.filesystem.CheckoutRootFinder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A folder that was typed into the form, and the top of its checkout. Blocks. */
record EnteredFolder(Path root, Path folder) {
    /** Nothing reads the tilde for a browser, as a shell does for the command line. */
    static String expand(String typed, Path home) {
        return typed.matches("~(/[^\\x00]*)?")
                ? HomeSettings.resolve(home, typed).toString()
                : typed;
    }

    /** Empty if there is no such folder. One outside any checkout, such as a bare repository, is its own top. */
    static Optional<EnteredFolder> at(String path) {
        try {
            if (!path.startsWith("/") || !Files.isDirectory(Path.of(path))) {
                return Optional.empty();
            }
            Path folder = Path.of(path).toRealPath();
            Path root = CheckoutRootFinder.of(folder).orElse(folder);
            return Optional.of(new EnteredFolder(root, folder));
        } catch (IOException | InvalidPathException e) {
            return Optional.empty();
        }
    }

    /** The keys of each {@code .coppice.yaml} from the top down, the deeper one winning. */
    Map<String, Object> settings() {
        Map<String, Object> values = new HashMap<>();
        CheckoutAgentSetupFinder.levelsDownTo(root.relativize(folder).toString())
                .forEach(level -> values.putAll(RecordFields.values(RepositorySettings.of(root.resolve(level)))));
        return values;
    }
}
