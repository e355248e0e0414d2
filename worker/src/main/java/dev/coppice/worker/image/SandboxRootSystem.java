package dev.coppice.worker.image;

import static java.util.Objects.requireNonNull;

import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.Mount;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The system under the user's sandbox: the host's, or an image's.
 *
 * @param mounts all of the sandbox's
 * @param helpers by name, the words that start each program of the host that Coppice itself needs inside
 * @param bash the words that start the bash for the user's scripts
 * @param agent the words that take the place of the first of the agent's command
 */
public record SandboxRootSystem(
        List<Mount> mounts,
        Map<String, String> env,
        Map<String, List<String>> helpers,
        List<String> bash,
        List<String> agent) {
    private static final Pattern SYSTEM = Pattern.compile("/(usr|s?bin|lib(x?32|64)?|etc)(/.*)?");
    private static final Path AGENT_BIN = HostProgramImporter.FOLDER.resolve("bin");

    public static SandboxRootSystem ofHost(
            List<Mount> mounts, Map<String, String> env, List<Path> helpers, String agent) {
        Map<String, List<String>> words = new TreeMap<>();
        helpers.forEach(helper -> words.put(helper.getFileName().toString(), List.of(helper.toString())));
        return new SandboxRootSystem(mounts, env, words, requireNonNull(words.get("bash")), List.of(agent));
    }

    /** Whether an image's own files stand at this path, in place of the host's. */
    public static boolean isSystem(Path path) {
        return SYSTEM.matcher(path.toString()).matches();
    }

    public List<String> helper(String name) {
        return requireNonNull(helpers.get(name), name);
    }

    /** Puts an image in place of the host's system, but for the mounts in {@code kept}. */
    public SandboxRootSystem on(Image image, List<Mount> kept, SandboxHostPrograms machine) throws IOException {
        List<Mount> all =
                new ArrayList<>(Stream.concat(mounts.stream().filter(mount -> !isSystem(mount.target())), kept.stream())
                        .distinct()
                        .toList());
        HostProgramImporter programs = new HostProgramImporter(machine);
        Map<String, List<String>> carried = new TreeMap<>();
        for (Map.Entry<String, List<String>> helper : helpers.entrySet()) {
            carried.put(helper.getKey(), programs.add(Path.of(helper.getValue().get(0))));
        }
        all.addAll(programs.mounts());
        Optional<String> ownBash = image.program("bash").map(Path::toString);
        List<String> scripts = ownBash.map(List::of).orElse(requireNonNull(carried.get("bash")));
        List<String> program = agent.equals(List.of("bash")) ? scripts : mountAgent(image, all);
        all.addAll(image.around(all));

        Map<String, String> variables = new TreeMap<>(env);
        variables.put("SHELL", ownBash.orElse("/bin/sh"));
        variables.merge("PATH", ":" + AGENT_BIN, String::concat);
        return new SandboxRootSystem(all, variables, carried, scripts, program);
    }

    /** An agent that is installed in the host's system folders comes along, unless the image has its own. */
    private List<String> mountAgent(Image image, List<Mount> all) throws IOException {
        Optional<Path> found = ProgramFinder.find(agent.get(0), env.getOrDefault("PATH", ""));
        if (found.isEmpty() || !(isSystem(found.get()) || isSystem(found.get().toRealPath()))) {
            return agent;
        }
        String name = found.get().getFileName().toString();
        Optional<Path> own = image.program(name);
        if (own.isPresent()) {
            return List.of(own.get().toString());
        }
        Path real = found.get().toRealPath();
        Path installed = ProgramFinder.nodeModulesAround(real).orElse(real);
        Path place = HostProgramImporter.FOLDER.resolve("agent").resolve(installed.getFileName());
        all.add(Mount.readOnly(installed, place));
        all.add(Mount.link(place.resolve(installed.relativize(real)), AGENT_BIN.resolve(name)));
        return List.of(AGENT_BIN.resolve(name).toString());
    }
}
