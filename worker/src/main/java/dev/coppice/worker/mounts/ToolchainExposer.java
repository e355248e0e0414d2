package dev.coppice.worker.mounts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.process.ProgramFinder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows the programs on the user's PATH with what they need to run, and none of the credentials beside them. */
public final class ToolchainExposer {
    /** Each names a file of certificate authorities, as behind a proxy that opens TLS. */
    public static final List<String> TRUST_VARIABLES = List.of(
            "SSL_CERT_FILE",
            "NODE_EXTRA_CA_CERTS",
            "REQUESTS_CA_BUNDLE",
            "CURL_CA_BUNDLE",
            "PIP_CERT",
            "GIT_SSL_CAINFO");

    /** The user's variables that find or choose a toolchain. They are passed into the sandbox. */
    public static final List<String> VARIABLES = Stream.concat(
                    Stream.of(
                            "PATH",
                            "JAVA_HOME",
                            "GOROOT",
                            "ASDF_DIR",
                            "PYENV_VERSION",
                            "RBENV_VERSION",
                            "RUSTUP_TOOLCHAIN",
                            "TZ",
                            "LANG",
                            "LC_ALL"),
                    Stream.of(
                                    TRUST_VARIABLES.stream(),
                                    VersionManagerLayout.ALL.stream().map(VersionManagerLayout::variable),
                                    KnownToolFolders.KNOWN.variables())
                            .flatMap(names -> names))
            .toList();

    private static final Path NIX_STORE = Path.of("/nix/store");
    // All of /usr is shown, and a tool that is installed there keeps its global settings here.
    private static final List<Path> SYSTEM_SETTINGS = List.of(Path.of("/usr/etc"), Path.of("/usr/local/etc"));
    private static final List<String> BESIDE_BIN =
            List.of("lib", "lib64", "libexec", "include", "share", "pyvenv.cfg", "ssl/cacert.pem", "ssl/cert.pem");
    // Installations that need more of their folder, each known by a path that only it has.
    private static final Map<String, List<String>> BESIDE_BIN_BY_MARK = Map.of(
            "release", List.of("release", "conf", "jmods", "jre"),
            "bin/m2.conf", List.of("boot", "conf/logging"),
            "pkg/tool", List.of("pkg", "src", "go.env", "VERSION"),
            "Cellar", List.of("Cellar", "opt", "Homebrew", "etc/openssl@3", "etc/ca-certificates"));
    private static final Pattern PRIVATE_FOLDER =
            Pattern.compile("\\.(config|cache|local|local/share|local/state)|Desktop|Documents|Downloads");
    private static final Pattern SHEBANG = Pattern.compile("#! *(/[^\\s\\x00]+)");
    private static final Pattern MISE_TOOL_TABLE = Pattern.compile("\\[(tools|settings|alias|tool_alias)[].].*");

    private final ReadableHostPaths readable;
    private final Path home;
    private final Map<String, String> variables;
    private final Set<Path> mavens = new HashSet<>();
    private final Set<Path> seen = new HashSet<>();
    private final Set<VersionManagerLayout> managers = new HashSet<>();

    public ToolchainExposer(ReadableHostPaths readable, Map<String, String> variables) {
        this.readable = readable;
        this.home = readable.home();
        this.variables = variables;
    }

    public void exposePath() {
        TRUST_VARIABLES.stream()
                .filter(variables::containsKey)
                .map(name -> home.resolve(variables.get(name)))
                .filter(Files::isRegularFile)
                .forEach(readable::add);
        SYSTEM_SETTINGS.forEach(folder -> CredentialFiles.below(folder).forEach(readable::hide));
        ProgramFinder.folders(variables.getOrDefault("PATH", "")).forEach(this::exposeFolder);
        Stream.of("JAVA_HOME", "GOROOT", "ASDF_DIR")
                .filter(variables::containsKey)
                .forEach(name -> exposeFolder(home.resolve(variables.get(name)).resolve("bin")));
        KnownToolFolders.KNOWN.choices().stream()
                .flatMap(name -> Stream.ofNullable(variables.get(name)))
                .filter(value -> value.startsWith("/"))
                .map(Path::of)
                .forEach(program -> {
                    exposeProgram(program);
                    // A browser keeps its data and libraries beside it.
                    OptionalHostFiles.realPath(program)
                            .filter(real -> Stream.of("resources.pak", "omni.ja")
                                    .anyMatch(mark -> Files.exists(real.resolveSibling(mark))))
                            .ifPresent(real -> show(real.resolveSibling("")));
                });
    }

    /** Shows one program, the package or installation that it belongs to, and its interpreter. */
    public void exposeProgram(Path program) {
        Optional<Path> found =
                OptionalHostFiles.realPath(program).filter(Files::isRegularFile).filter(Files::isExecutable);
        if (found.isEmpty()) {
            return;
        }
        Path real = found.get();
        if (!readable.shows(real)) {
            Path folder = requireNonNull(real.getParent());
            Optional<Path> packages = ProgramFinder.nodeModulesAround(real);
            if (packages.isPresent()) {
                show(packages.get());
            } else if (isBin(folder)) {
                exposeFolder(folder);
            }
        }
        show(program);
        if (seen.add(real)) {
            interpreter(real).ifPresent(this::exposeProgram);
        }
    }

    /** Files that choose a version, for the private home. Mise's own can also hold secrets, which are left out. */
    public Map<String, String> homeFiles() throws IOException {
        Map<String, String> files = new TreeMap<>();
        if (managers.contains(VersionManagerLayout.ASDF) || managers.contains(VersionManagerLayout.MISE)) {
            read(".tool-versions").ifPresent(text -> files.put(".tool-versions", text));
            read(".config/mise/config.toml").ifPresent(text -> files.put(".config/mise/config.toml", toolTables(text)));
        }
        return files;
    }

    /** Maven's global settings may hold passwords, and it refuses an empty file in their place. */
    public Map<Path, String> replacements() {
        Stream<Path> versions =
                FileTrees.children(
                        VersionManagerLayout.SDKMAN.root(home, variables).resolve("candidates/maven"))
                        .stream();
        return Stream.concat(mavens.stream(), versions)
                .flatMap(maven -> OptionalHostFiles.realPath(maven.resolve("conf/settings.xml")).stream())
                .distinct()
                .collect(Collectors.toMap(file -> file, file -> "<settings/>\n"));
    }

    private void exposeFolder(Path folder) {
        Optional<Path> found = OptionalHostFiles.realPath(folder).filter(Files::isDirectory);
        if (found.isEmpty() || !mayShow(found.get())) {
            return;
        }
        Path real = found.get();
        boolean isDistributions = real.startsWith("/usr") && !real.startsWith("/usr/local") && readable.shows(real);
        show(folder);
        if (isDistributions || !seen.add(real)) {
            return;
        }
        VersionManagerLayout.ALL.stream()
                .filter(manager -> OptionalHostFiles.realPath(manager.root(home, variables))
                        .filter(real::startsWith)
                        .isPresent())
                .forEach(this::exposeManager);
        if (isBin(real)) {
            exposeInstallation(requireNonNull(real.getParent()));
        }
        ProgramFinder.nodeModulesAround(real).ifPresent(this::show);
        FileTrees.children(real).stream().filter(Files::isSymbolicLink).forEach(this::exposeProgram);
    }

    private void exposeManager(VersionManagerLayout manager) {
        if (managers.add(manager)) {
            manager.parts().forEach(part -> show(manager.root(home, variables).resolve(part)));
            if (manager.equals(VersionManagerLayout.CARGO)) {
                exposeManager(VersionManagerLayout.RUSTUP);
            }
        }
    }

    private void exposeInstallation(Path prefix) {
        if (home.startsWith(prefix)) {
            return;
        }
        if (Files.exists(prefix.resolve("bin/m2.conf"))) {
            mavens.add(prefix);
        }
        BESIDE_BIN.forEach(part -> show(prefix.resolve(part)));
        BESIDE_BIN_BY_MARK.forEach((mark, parts) -> {
            if (Files.exists(prefix.resolve(mark))) {
                parts.forEach(part -> show(prefix.resolve(part)));
            }
        });
    }

    /** Shows a path, unless it holds much of the home, and hides the credential files near its top. */
    public void show(Path path) {
        OptionalHostFiles.realPath(path).filter(this::mayShow).ifPresent(real -> {
            // A Nix program names its libraries by store path, and the store holds no secret by design.
            if (real.startsWith(NIX_STORE)) {
                readable.add(NIX_STORE);
            }
            if (!readable.shows(real)) {
                CredentialFiles.below(real).forEach(readable::hide);
            }
            readable.add(path);
        });
    }

    private boolean mayShow(Path real) {
        return readable.mayShow(real) && !isPrivate(home, real);
    }

    /** Whether it is a folder of the home that holds much besides a tool. */
    static boolean isPrivate(Path home, Path real) {
        Path inHome = real.startsWith(home) ? home.relativize(real) : Path.of("");
        return CredentialFiles.isAmongKeys(inHome)
                || PRIVATE_FOLDER.matcher(inHome.toString()).matches();
    }

    private static boolean isBin(Path folder) {
        return folder.endsWith("bin") || folder.endsWith("sbin");
    }

    private static Optional<Path> interpreter(Path program) {
        try (InputStream in = Files.newInputStream(program)) {
            Matcher shebang = SHEBANG.matcher(new String(in.readNBytes(256), UTF_8));
            return shebang.lookingAt() ? Optional.of(Path.of(shebang.group(1))) : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private Optional<String> read(String file) throws IOException {
        Path path = home.resolve(file);
        return Files.isRegularFile(path) ? Optional.of(new String(Files.readAllBytes(path), UTF_8)) : Optional.empty();
    }

    private static String toolTables(String toml) {
        StringBuilder kept = new StringBuilder();
        boolean keeping = false;
        for (String line : toml.lines().toList()) {
            keeping = line.strip().startsWith("[")
                    ? MISE_TOOL_TABLE.matcher(line.strip()).matches()
                    : keeping;
            kept.append(keeping ? line + "\n" : "");
        }
        return kept.toString();
    }
}
