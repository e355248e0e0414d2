package dev.coppice.orchestrator.config;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.worker.files.Trees;
import dev.coppice.worker.output.TerminalText;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds sandbox profiles: the user's own in {@code profiles/} beside config.yaml, then the built-in ones. */
public final class Profiles {
    public static final String DEFAULT = "default";

    private static final List<String> BUILT_IN = List.of(DEFAULT, "offline", "strict");

    private final Path folder;
    private final @Nullable Profile sandbox;

    Profiles(Path folder, @Nullable Profile sandbox) {
        this.folder = folder;
        this.sandbox = sandbox;
    }

    public Set<String> names() {
        Set<String> names = new TreeSet<>(BUILT_IN);
        Trees.children(folder).stream()
                .map(file -> file.getFileName().toString())
                .filter(name -> name.endsWith(".yaml"))
                .forEach(name -> names.add(name.substring(0, name.length() - ".yaml".length())));
        return names;
    }

    /** The built-in default, then config.yaml's {@code sandbox:}, then what the profile extends, then the profile. */
    public Profile resolve(String name) {
        Profile base = builtIn(DEFAULT).orElseThrow();
        if (sandbox != null) {
            base = (sandbox.parent() == null ? base : apply(base, sandbox.parent(), List.of())).with(sandbox);
        }
        return apply(base, name, List.of());
    }

    private Profile apply(Profile base, String name, List<String> children) {
        if (!names().contains(name)) {
            throw Refusal.badInput("there is no profile '" + TerminalText.line(name, 40) + "' in " + folder + "; "
                    + Suggestions.forName(name, names()));
        }
        if (children.contains(name)) {
            throw Refusal.badInput("the profile '" + name + "' extends itself; remove one `extends` from "
                    + String.join(", ", children));
        }
        // A user's file with a built-in profile's name adds to that profile.
        Profile below =
                name.equals(DEFAULT) ? base : builtIn(name).map(base::with).orElse(base);
        Profile own = YamlFile.read(folder.resolve(name + ".yaml")).as(Profile.class);
        return (own.parent() == null ? below : apply(below, own.parent(), Profile.both(children, List.of(name))))
                .with(own);
    }

    private static Optional<Profile> builtIn(String name) {
        return YamlFile.builtIn("profiles/" + name + ".yaml").map(file -> file.as(Profile.class));
    }
}
