package dev.coppice.orchestrator.agents;

import dev.coppice.orchestrator.config.value.ShellQuoting;
import dev.coppice.orchestrator.text.TextFiles;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.mounts.CredentialFiles;
import dev.coppice.worker.process.ProgramFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Brings into the sandbox the scripts and files that the user's own settings name, and what those need beside them. Blocks. */
final class ReferencedFileCollector {
    private static final Pattern IN_HOME = Pattern.compile("(?:~|\\$HOME|\\$\\{HOME})\"?/([\\w./@+-]+)");
    private static final Pattern IMPORT = Pattern.compile("(?<!\\S)@((?:[\\w.~/+@-]|\\\\ )*\\w)");
    private static final Pattern RELATIVE_IMPORT = Pattern.compile("[\"'](\\.\\.?/[\\w./@-]+)[\"']");
    private static final Pattern SHEBANG = Pattern.compile("\\A#! *(/\\S+)");
    private static final Pattern CODE_SPAN = Pattern.compile("(?s)```.*?```|`[^`\\n]*`");
    private static final Pattern MIXED_FOLDER =
            Pattern.compile("|\\.(config|cache|local|local/share|local/state)|Desktop|Documents|Downloads");
    private static final List<String> PACKAGE_MARKS =
            List.of("package.json", "pyproject.toml", "pyvenv.cfg", "setup.py", "deno.json");
    private static final List<Path> ALWAYS_THERE = Stream.of(
                    "/usr", "/bin", "/sbin", "/lib", "/dev", "/proc", "/workspace")
            .map(Path::of)
            .toList();
    private static final int DEEPEST = 4;

    private final AgentStartupSettings settings;
    private final ConfiguredSandboxAccess grants;
    private final CollectedAgentSetup setup;
    private final Set<Path> seen = new HashSet<>();

    ReferencedFileCollector(AgentStartupSettings settings, ConfiguredSandboxAccess grants, CollectedAgentSetup setup) {
        this.settings = settings;
        this.grants = grants;
        this.setup = setup;
    }

    /** Copied if it is in the home, so that the agent may write to it; otherwise read-only. */
    void carry(Path path) {
        if (Files.exists(path) && mayCarry(path)) {
            (path.startsWith(settings.home()) ? setup.copy() : setup.readOnly()).add(path);
        }
    }

    private boolean mayCarry(Path path) {
        return OptionalHostFiles.realPath(path)
                        .filter(real -> !CredentialFiles.isAmongKeys(real)
                                && !isMixed(real)
                                && setup.hidden().stream().noneMatch(path::startsWith))
                        .isPresent()
                && !isInWorktree(path)
                && settings.checkout()
                        .root()
                        .filter(root -> root.startsWith(path))
                        .isEmpty();
    }

    /** With dotfiles at the top of the home, the checkout holds the agent's folder too. */
    private boolean isInWorktree(Path path) {
        return settings.checkout().contains(path) && !settings.checkout().contains(settings.home());
    }

    /** Whether the folder holds much else. */
    private boolean isMixed(Path folder) {
        return settings.home().startsWith(folder)
                || folder.equals(settings.folder())
                || folder.getNameCount() < 2
                || (folder.startsWith(settings.home())
                        && MIXED_FOLDER
                                .matcher(settings.home().relativize(folder).toString())
                                .matches());
    }

    private boolean isAlwaysInside(Path path) {
        return isInWorktree(path) || ALWAYS_THERE.stream().anyMatch(path::startsWith);
    }

    boolean isInside(Path path) {
        return isAlwaysInside(path)
                || grants.shows(path)
                || Stream.of(setup.copy(), setup.readOnly(), ProgramFinder.folders(grants.path()))
                        .flatMap(Collection::stream)
                        .anyMatch(path::startsWith);
    }

    /** A file of instructions, with those that it imports as {@code @path}. */
    void carryInstructions(Path file) {
        carry(file);
        carryImports(file, 0);
    }

    void carryImports(Path file, int depth) {
        for (Path imported : depth > DEEPEST || !seen.add(file) ? List.<Path>of() : imports(file)) {
            if (isInWorktree(imported)) {
                setup.included().addAll(settings.checkout().untrackedAt(imported));
            } else {
                carry(imported);
                carryImports(imported, depth + 1);
            }
        }
    }

    List<Path> imports(Path file) {
        return IMPORT.matcher(CODE_SPAN.matcher(TextFiles.readOrEmpty(file)).replaceAll(""))
                .results()
                .map(found -> settings.resolve(found.group(1).replace("\\ ", " "), file.resolveSibling("")))
                .filter(Files::isRegularFile)
                .toList();
    }

    /** Looks at a command whose variables are filled in, and carries nothing yet. */
    FilesNamedByCommand needs(List<String> command, @Nullable Path workingFolder) {
        FilesNamedByCommand named =
                FilesNamedByCommand.of(command, workingFolder, settings, grants.path(), this::isAlwaysInside);
        return new FilesNamedByCommand(
                named.files(),
                named.folders(),
                named.unseenFolders().stream()
                        .filter(folder -> !isInside(folder) && !folder.equals(Path.of("/tmp")))
                        .toList(),
                named.problem() != null
                        ? named.problem()
                        : named.files().stream()
                                .flatMap(file -> obstacle(file).stream())
                                .findFirst()
                                .orElse(null));
    }

    private Optional<String> obstacle(Path file) {
        return !grants.shows(file) && (!mayCarry(file) || AgentSetupSecretFilter.isIn(file, setup))
                ? Optional.of(settings.shown(file)
                        + " holds a secret; to pass it in, list it under sandbox.home.copy in config.yaml")
                : Optional.empty();
    }

    /** For a command that the user wrote. */
    void includeScripts(List<String> command) {
        command.stream().filter(FilesNamedByCommand::isCode).forEach(this::include);
    }

    void carry(FilesNamedByCommand needs) {
        needs.folders().forEach(this::show);
        needs.files().forEach(file -> carryScript(file, 0));
    }

    void carryScript(Path file, int depth) {
        if (depth > DEEPEST || !mayCarry(file) || !seen.add(file)) {
            return;
        }

        Optional<Path> own = packageOf(file)
                .or(() -> OptionalHostFiles.realPath(file).flatMap(this::packageOf))
                .filter(folder -> !file.toString().matches(".*\\.(ba|z)?sh"));
        if (file.startsWith(settings.folder()) || FilesNamedByCommand.isConfig(file.toString())) {
            carry(file);
            SHEBANG.matcher(TextFiles.readOrEmpty(file))
                    .results()
                    .map(line -> Path.of(line.group(1)))
                    .filter(program -> !isInside(program))
                    .forEach(program -> carryScript(program, depth + 1));
        } else {
            show(file);
            if (Files.isExecutable(file)) {
                setup.programs().add(file);
            }
        }
        own.ifPresent(this::show);
        if (own.isEmpty() && !FilesNamedByCommand.isConfig(file.toString())) {
            neighbours(file, TextFiles.readOrEmpty(file)).forEach(next -> carryScript(next, depth + 1));
        }
    }

    private void show(Path path) {
        if (mayCarry(path) && setup.copy().stream().noneMatch(path::startsWith)) {
            setup.readOnly().add(path);
            if (Files.isDirectory(path)) {
                setup.names().add("the folder " + settings.shown(path));
            }
            if (Files.isDirectory(path.resolve(".git"))) {
                setup.hidden().add(path.resolve(".git"));
            }
        }
    }

    private Optional<Path> packageOf(Path file) {
        return ProgramFinder.nodeModulesAround(file)
                .or(() -> Stream.iterate(
                                file.getParent(), folder -> folder != null && !isMixed(folder), Path::getParent)
                        .limit(DEEPEST)
                        .filter(folder -> PACKAGE_MARKS.stream().anyMatch(mark -> Files.exists(folder.resolve(mark))))
                        .findFirst());
    }

    /** What a script names: modules and lists beside it, and code or the agent's own files elsewhere in the home. */
    private List<Path> neighbours(Path script, String text) {
        Set<String> words = Pattern.compile("[\\w.-]+|\\w+")
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .flatMap(word -> Stream.concat(Stream.of(word), Stream.of(word.split("\\."))))
                .collect(Collectors.toSet());
        Path folder = OptionalHostFiles.realPath(script).orElse(script).resolveSibling("");
        Stream<Path> beside = FileTrees.children(folder).stream().filter(entry -> {
            String name = String.valueOf(entry.getFileName());
            boolean module = FilesNamedByCommand.isCode(name) || Files.exists(entry.resolve("__init__.py"));
            if (!module && Files.isDirectory(entry)) {
                return !isMixed(folder)
                        && Pattern.compile("[\"'/]" + Pattern.quote(name) + "[\"'/]")
                                .matcher(text)
                                .find();
            }
            return module
                    ? words.contains(name.replaceFirst("\\.\\w+$", ""))
                    : words.contains(name)
                            && FilesNamedByCommand.isConfig(name)
                            && (!isMixed(folder) || folder.equals(settings.folder()));
        });
        Stream<Path> inHome = mentions(text).stream()
                .filter(Files::isRegularFile)
                .filter(path -> FilesNamedByCommand.isCode(path.toString())
                        || Files.isExecutable(path)
                        || (FilesNamedByCommand.isConfig(path.toString()) && isAmongSettings(path)));
        Stream<Path> imported = RELATIVE_IMPORT
                .matcher(text)
                .results()
                .flatMap(found -> Stream.of("", ".js", ".ts")
                        .map(ending -> folder.resolve(found.group(1) + ending).normalize()))
                .filter(path -> Files.isRegularFile(path) && FilesNamedByCommand.isCode(path.toString()));
        return Stream.of(beside, inHome, imported).flatMap(found -> found).toList();
    }

    /** A guard may also name a document in order to protect it, so only a tool's own folder counts. */
    private boolean isAmongSettings(Path path) {
        return path.startsWith(settings.folder())
                || settings.home().relativize(path).toString().matches("\\.[^/]+/.+");
    }

    /** Brings the untracked files at this path of the project, as a setting or hook names it. */
    void include(String named) {
        String path = named.replaceFirst("^\\$\\{?(\\w+_PROJECT_DIR|PWD)}?/", "");
        if (path.matches("[\\w.][\\w./-]*\\.\\w+") && !path.contains("..")) {
            setup.included()
                    .addAll(settings.checkout()
                            .untracked(settings.checkout()
                                    .places(Path.of(path).normalize().toString())));
        }
    }

    /** The paths in the home that a text names. Their folders are made inside, since hooks write logs there. */
    List<Path> mentions(String text) {
        List<Path> paths = IN_HOME.matcher(text.replace(settings.home() + "/", "~/"))
                .results()
                .map(found -> settings.home().resolve(found.group(1)).normalize())
                .filter(path -> path.startsWith(settings.home()))
                .toList();
        paths.stream()
                .map(path -> path.resolveSibling(""))
                .filter(folder -> Files.isDirectory(folder) && !isInWorktree(folder))
                .forEach(folder ->
                        setup.preflight().add("mkdir -p " + ShellQuoting.of(folder.toString()) + " 2>/dev/null || :"));
        return paths;
    }
}
