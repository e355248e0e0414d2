package dev.coppice.orchestrator.config.settings;

import dev.coppice.orchestrator.config.yaml.NamedYamlFiles;
import dev.coppice.orchestrator.config.yaml.YamlFile;
import dev.coppice.orchestrator.error.Refusal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds sandbox profiles: the built-in ones, and the user's own in {@code profiles/} beside config.yaml. */
public final class ProfileResolver {
    private static final String DEFAULT = "default";
    private static final Map<String, Profile> SHIPPED = new ConcurrentHashMap<>();

    private final NamedYamlFiles files;
    private final @Nullable Profile sandbox;

    ProfileResolver(Path folder, @Nullable Profile sandbox) {
        this.files = new NamedYamlFiles("profile", folder, List.of(DEFAULT, "offline", "strict"));
        this.sandbox = sandbox;
    }

    public Set<String> names() {
        return files.names();
    }

    /** The built-in default, then config.yaml's {@code sandbox:}, then what the profile extends, then the profile. */
    public Profile resolve(String name) {
        Profile base = shipped(DEFAULT).orElseThrow();
        if (sandbox != null) {
            base = (sandbox.parent() == null ? base : apply(base, sandbox.parent(), List.of())).with(sandbox);
        }
        return apply(base, name, List.of());
    }

    public void require(String name) {
        files.require(name);
    }

    private Optional<Profile> shipped(String name) {
        return files.shipped(name).map(file -> SHIPPED.computeIfAbsent(name, unbound -> file.as(Profile.class)));
    }

    private Profile read(YamlFile file) {
        Profile profile = file.as(Profile.class);
        file.check("extends", () -> Optional.ofNullable(profile.parent()).ifPresent(files::require));
        return profile;
    }

    private Profile apply(Profile base, String name, List<String> children) {
        files.require(name);
        if (children.contains(name)) {
            throw Refusal.badInput("the profile '" + name + "' extends itself; remove one `extends` from "
                    + String.join(", ", children));
        }
        // A user's file with a built-in profile's name adds to that profile.
        Profile below =
                name.equals(DEFAULT) ? base : shipped(name).map(base::with).orElse(base);
        return files.own(name)
                .map(this::read)
                .map(own -> (own.parent() == null
                                ? below
                                : apply(below, own.parent(), Profile.both(children, List.of(name))))
                        .with(own))
                .orElse(below);
    }
}
