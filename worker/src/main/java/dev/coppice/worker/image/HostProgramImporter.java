package dev.coppice.worker.image;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.spec.Mount;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Brings programs of the host into an image, each with the host's own loader and libraries. */
final class HostProgramImporter {
    static final Path FOLDER = Path.of("/run/coppice/host");
    private static final Path LIBRARIES = FOLDER.resolve("lib");
    private static final Pattern LISTED = Pattern.compile("\\s*(?:(\\S+) => )?(/.*) \\(0x\\p{XDigit}+\\)");

    private final SandboxHostPrograms machine;
    private final Map<Path, Mount> mounts = new TreeMap<>();

    HostProgramImporter(SandboxHostPrograms machine) {
        this.machine = machine;
    }

    /** Returns the words that start the program inside. */
    List<String> add(Path program) throws IOException {
        List<String> words = new ArrayList<>();
        String listing = machine.runTool("ldd", program.toString()).output();
        for (String line : listing.lines().toList()) {
            Matcher library = LISTED.matcher(line);
            if (library.matches()) {
                Path file = Path.of(library.group(2));
                String name = requireNonNullElse(library.group(1), library.group(2));
                String inside = mount(file, LIBRARIES.resolve(Path.of(name).getFileName()));
                // Only the loader is asked for by its full path.
                if (name.startsWith("/")) {
                    words.addAll(List.of(inside, "--library-path", LIBRARIES.toString()));
                }
            }
        }
        words.add(mount(program, FOLDER.resolve(program.getFileName())));
        return words;
    }

    List<Mount> mounts() {
        return List.copyOf(mounts.values());
    }

    private String mount(Path file, Path target) throws IOException {
        mounts.put(target, Mount.readOnly(file.toRealPath(), target));
        return target.toString();
    }
}
