package dev.coppice.orchestrator.agents;

import dev.coppice.orchestrator.config.value.CommandSplitter;
import dev.coppice.worker.process.ProgramFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files and folders of the host that a hook's or a server's command names.
 *
 * @param files what must be there for the command to work
 * @param folders those that it works in
 * @param unseenFolders those that are only its arguments, and are not carried
 * @param problem why it cannot work
 */
record FilesNamedByCommand(
        List<Path> files,
        List<Path> folders,
        List<Path> unseenFolders,
        @Nullable String problem) {
    private static final Pattern CODE = Pattern.compile(".*\\.([cm]?[jt]s|py|rb|pl|php|lua|jar|(ba|z)?sh)");
    private static final Pattern CONFIG = Pattern.compile(".*\\.(jsonc?|ya?ml|toml|conf|cfg|ini|txt|md)");
    private static final Pattern SHELL_WORD = Pattern.compile(
            "[^\\w.-].*|.*[=$(].*|if|for|while|case|cd|exec|exit|read|set|export|source|command|type|eval|true|false|test|echo|printf|\\.");
    private static final Set<String> BEFORE_FOLDER =
            Set.of("--directory", "--project", "--prefix", "--cwd", "-C", "cd");

    static boolean isCode(String name) {
        return CODE.matcher(name).matches();
    }

    static boolean isConfig(String name) {
        return CONFIG.matcher(name).matches();
    }

    /** The words of a shell command, as far as they can be told without running it. */
    static List<String> words(String command) {
        try {
            return CommandSplitter.of(command).stream()
                    .map(word -> word.replaceAll("^[(<>]+|[;)]+$", ""))
                    .toList();
        } catch (IllegalArgumentException unbalanced) {
            return List.of(command.strip().split("\\s+"));
        }
    }

    /** Blocks. */
    static FilesNamedByCommand of(
            List<String> command,
            @Nullable Path workingFolder,
            AgentStartupSettings settings,
            String searchPath,
            Predicate<Path> ignored) {
        List<String> words = command.stream()
                .flatMap(word -> word.contains(" ")
                                && pathIn(word, workingFolder, settings)
                                        .filter(Files::exists)
                                        .isEmpty()
                        ? words(word).stream()
                        : Stream.of(word))
                .toList();
        List<Path> files = new ArrayList<>();
        List<Path> folders = new ArrayList<>(Stream.ofNullable(workingFolder).toList());
        List<Path> unseenFolders = new ArrayList<>();
        String program = words.isEmpty() ? "true" : words.get(0);
        String problem = program.contains("/")
                        || SHELL_WORD.matcher(program).matches()
                        || ProgramFinder.find(program, searchPath).isPresent()
                ? null
                : program + " is not on your PATH";
        Path from = workingFolder;
        for (int index = 0; index < words.size(); index++) {
            Path path = pathIn(words.get(index), from, settings)
                    .filter(ignored.negate())
                    .orElse(null);
            if (path == null) {
                continue;
            }
            boolean runs = index == 0 || isCode(path.toString());
            if (Files.isDirectory(path) && index > 0 && BEFORE_FOLDER.contains(words.get(index - 1))) {
                folders.add(path);
                from = path;
            } else if (Files.isDirectory(path)) {
                unseenFolders.add(path);
            } else if (Files.isRegularFile(path) && (runs || Files.isExecutable(path) || isConfig(path.toString()))) {
                files.add(path);
            } else if (runs && problem == null && words.get(index).contains("/") && !program.matches("\\[+|test|if")) {
                problem = settings.shown(path) + " does not exist";
            }
        }
        return new FilesNamedByCommand(files, folders, unseenFolders, problem);
    }

    private static Optional<Path> pathIn(String word, @Nullable Path from, AgentStartupSettings settings) {
        String text = word.replaceFirst("^--?[\\w-]+=", "").replaceFirst("^(\\$HOME|\\$\\{HOME})(?=/)", "~");
        if (text.isEmpty() || text.matches("(?s).*[\\x00\\n$`*].*|//.*")) {
            return Optional.empty();
        }
        return text.matches("(~/|/).*")
                ? Optional.of(settings.resolve(text, settings.home()))
                : Optional.ofNullable(from)
                        .map(folder -> settings.resolve(text, folder))
                        .filter(Files::isRegularFile);
    }
}
