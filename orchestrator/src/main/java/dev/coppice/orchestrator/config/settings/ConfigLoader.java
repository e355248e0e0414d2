package dev.coppice.orchestrator.config.settings;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.config.yaml.YamlBinding;
import dev.coppice.orchestrator.config.yaml.YamlFile;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.CoppiceFolders;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** The user's settings, read again whenever the file changes. Its methods may block. */
public final class ConfigLoader {
    private static final int MOST_READS = 50;
    private static final Duration BETWEEN_READS = Duration.ofMillis(20);

    private final CoppiceFolders folders;
    private final JsonNode defaults;
    private String loadedFrom;
    private boolean namesPort;
    private volatile Config config;

    /** Refuses a broken config.yaml. */
    public ConfigLoader(CoppiceFolders folders) {
        this(folders, Optional.empty());
    }

    /** {@code lastGood} is an earlier {@link #text}, which serves while the file is broken. */
    public ConfigLoader(CoppiceFolders folders, Optional<String> lastGood) {
        this.folders = folders;
        ObjectNode builtIn =
                (ObjectNode) YamlFile.builtIn("defaults.yaml").orElseThrow().tree();
        defaults = builtIn.set(
                "agents", YamlFile.builtIn("agents.yaml").orElseThrow().tree());
        loadedFrom = lastGood.orElseGet(() -> YamlFile.textOf(folders.configFile()));
        config = bind(loadedFrom);
        if (lastGood.isPresent()) {
            config = latest();
        }
    }

    /** What the current settings were read from. */
    public synchronized String text() {
        return loadedFrom;
    }

    public CoppiceFolders folders() {
        return folders;
    }

    /** The file as it is now. Refuses a broken one. */
    public synchronized Config fresh() {
        String text = savedText();
        if (!text.equals(loadedFrom)) {
            config = bind(text);
            loadedFrom = text;
        }
        return config;
    }

    /** Many editors empty or remove a file before they write it. The defaults must not hold for that moment. */
    private String savedText() {
        String text = YamlFile.textOf(folders.configFile());
        for (int read = 1; read < MOST_READS && text.isEmpty() && !loadedFrom.isEmpty(); read++) {
            LockSupport.parkNanos(BETWEEN_READS.toNanos());
            text = YamlFile.textOf(folders.configFile());
        }
        return text;
    }

    /** The file as it is now, or as it last was while it is broken, so that a mistake in an edit stops no work. */
    public Config latest() {
        try {
            return fresh();
        } catch (Refusal broken) {
            return config;
        }
    }

    /** The last good settings, without I/O. */
    public Config current() {
        return config;
    }

    public ProfileResolver profiles(Config from) {
        return new ProfileResolver(folders.config().resolve("profiles"), from.sandbox());
    }

    /** Whether the user chose the port, as against leaving the default. */
    public synchronized boolean namesPort() {
        return namesPort;
    }

    private Config bind(String text) {
        YamlFile file = new YamlFile(folders.configFile().toString(), text);
        Config bound = file.bind(YamlBinding.merged(defaults, file.tree()), JsonPointer.empty(), Config.class);
        file.check("agent", () -> Optional.ofNullable(bound.agent()).ifPresent(bound::definitionOf));
        file.check("profile", () -> profiles(bound).require(bound.profile()));
        namesPort = file.tree().has("port");
        return bound;
    }
}
