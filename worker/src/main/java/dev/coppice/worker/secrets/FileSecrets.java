package dev.coppice.worker.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.filesystem.FileChangeStamp;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.home.CachingCredentialScanner;
import dev.coppice.worker.home.ExposedCredentialFileFinder;
import dev.coppice.worker.home.ExposedCredentialFileFinder.Given;
import dev.coppice.worker.output.Redactor;
import dev.coppice.worker.spec.TurnSpec;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The credentials in the files that an attempt is given, by names such as {@code _authToken in ~/.npmrc}. A sandbox keeps
 * what it has once seen, so every value is recorded and counts until the worktree is removed, whatever becomes of the
 * user's file. Blocks.
 */
public final class FileSecrets {
    /** How every unencrypted OpenSSH key of one type begins. */
    private static final String OPENSSH_HEADER = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmU";

    private final TurnSpec spec;
    private final EncryptedMapFile record;
    private final Map<Path, String> mountedStamps = new HashMap<>();

    public FileSecrets(TurnSpec spec, AttemptFolder folder) {
        this.spec = spec;
        this.record = new EncryptedMapFile(
                folder.owner().resolve("file-secrets.json"), folder.owner().resolveSibling("file-secrets.key"));
    }

    /** All that is to be masked: these other secrets, and what the files hold now or have held. */
    public Map<String, String> with(Map<String, String> others) throws IOException {
        Map<String, String> all = new TreeMap<>(others);
        Set<String> values = new HashSet<>(others.values());
        read().forEach((name, value) -> {
            if (!values.contains(value)) {
                all.put(name, value);
            }
        });
        return all;
    }

    /** Whether the user has changed a file that the sandbox sees live, since it was last read. */
    public boolean mountedFileChanged() {
        return mountedStamps.entrySet().stream()
                .anyMatch(file -> !FileChangeStamp.of(file.getKey()).equals(file.getValue()));
    }

    /** The secrets to search a result's commits for. A value from a file is left out if the base already holds it. */
    public Map<String, String> toSearchFor(Map<String, String> variables, HostGit git) throws IOException {
        Map<String, String> inFiles = with(variables);
        inFiles.keySet().removeAll(variables.keySet());
        Set<String> lines = inFiles.values().stream()
                .flatMap(String::lines)
                .filter(line -> line.length() >= Redactor.SHORTEST)
                .collect(Collectors.toSet());
        List<String> known =
                lines.isEmpty() ? List.of() : foundIn(git, spec.repository().base(), lines);
        Map<String, String> sought = new TreeMap<>(variables);
        inFiles.forEach((name, value) -> sought.put(
                name,
                value.lines()
                        .filter(line -> !known.contains(line) && !line.startsWith(OPENSSH_HEADER))
                        .collect(Collectors.joining("\n"))));
        return sought;
    }

    /** Git gets the texts on its input, since any user can read an argument list. If it fails, none counts as found. */
    private static List<String> foundIn(HostGit git, String commit, Set<String> texts) throws IOException {
        Redactor finder = new Redactor(texts.stream().collect(Collectors.toMap(text -> text, text -> text)));
        Process grep = git.offline()
                .start("grep", "--no-color", "--no-recurse-submodules", "-a", "-h", "-F", "-f", "-", commit);
        try (InputStream matches = grep.getInputStream()) {
            try (OutputStream patterns = grep.getOutputStream()) {
                patterns.write(String.join("\n", texts).getBytes(UTF_8));
            }
            for (byte[] chunk = matches.readNBytes(1 << 16); chunk.length > 0; chunk = matches.readNBytes(1 << 16)) {
                finder.accept(chunk);
            }
            return finder.found();
        } finally {
            grep.destroy();
        }
    }

    private Map<String, String> read() throws IOException {
        SortedMap<String, String> known = new TreeMap<>(record.read());
        Set<String> values = new HashSet<>(known.values());
        int before = known.size();
        mountedStamps.clear();
        for (Given file : ExposedCredentialFileFinder.of(spec.sandbox().home(), spec.repository())) {
            if (file.mounted()) {
                // The folder's stamp changes when a file is added to it.
                Stream.of(file.path(), file.listed() ? file.path() : file.path().resolveSibling(""))
                        .forEach(path -> mountedStamps.computeIfAbsent(path, FileChangeStamp::of));
            }
            CachingCredentialScanner.in(file).forEach((value, key) -> {
                if (value.length() >= Redactor.SHORTEST && values.add(value)) {
                    String name = key + " in " + file.name();
                    known.put(known.containsKey(name) ? name + " (" + unused(known, name) + ")" : name, value);
                }
            });
        }
        if (known.size() > before) {
            record.write(known);
        }
        return known;
    }

    private static int unused(SortedMap<String, String> known, String name) {
        return known.subMap(name + " (", name + " )").size() + 2;
    }
}
