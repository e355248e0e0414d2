package dev.coppice.worker.git;

import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs git on the host, never in a repository that an agent can write. It starts no hook, monitor or maintenance. */
public final class HostGit {
    private static final Duration LIMIT = Duration.ofMinutes(15);
    private static final List<String> INHERITED =
            List.of("PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "SSH_AUTH_SOCK");
    private static final List<String> SETTINGS = List.of(
            "core.hooksPath=/dev/null",
            "core.fsmonitor=false",
            "core.filesRefLockTimeout=5000",
            "core.packedRefsTimeout=5000",
            "gc.auto=0",
            "maintenance.auto=false");

    private final Path folder;
    private final Map<String, String> environment;

    private HostGit(Path folder, Map<String, String> environment) {
        this.folder = folder;
        this.environment = environment;
    }

    public static HostGit in(Path folder, Map<String, String> userEnvironment) {
        Map<String, String> environment = new HashMap<>(userEnvironment);
        environment.keySet().retainAll(INHERITED);
        environment.put("PATH", ProgramFinder.searchPath(userEnvironment));
        environment.putAll(Map.of("LC_ALL", "C", "GIT_OPTIONAL_LOCKS", "0", "GIT_TERMINAL_PROMPT", "0"));
        return new HostGit(folder, environment);
    }

    public HostGit at(Path other) {
        return new HostGit(other, environment);
    }

    public Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name));
    }

    /** In a partial clone, an absent object then stays absent. */
    public HostGit offline() {
        return with("GIT_NO_LAZY_FETCH", "1");
    }

    /** Git's output, given these lines as its input. */
    public String feed(List<String> lines, String... arguments) throws IOException {
        Path input = Files.createTempFile("coppice", ".in");
        try {
            return run(Files.write(input, lines), HostCommand::text, arguments);
        } finally {
            Files.delete(input);
        }
    }

    /** The input for rev-list that selects what {@code wanted} reach and {@code known} do not. */
    public static List<String> revisions(Collection<String> wanted, Collection<String> known) {
        return Stream.concat(wanted.stream(), known.stream().map(tip -> "^" + tip))
                .toList();
    }

    /** Writes a pack of what {@code tips} reach and {@code known} do not. */
    public void pack(Collection<String> tips, List<String> known, Path file) throws IOException {
        Path revisions = Files.write(file.resolveSibling(file.getFileName() + ".revisions"), revisions(tips, known));
        try {
            run(revisions, into(file), "pack-objects", "-q", "--revs", "--stdout", "--delta-base-offset");
        } finally {
            Files.delete(revisions);
        }
    }

    /** Writes a pack of what a partial clone has of {@code tips}. Only rev-list can walk past a missing tree. */
    public void packPresent(Collection<String> tips, Path file) throws IOException {
        Path revisions = Files.write(file.resolveSibling(file.getFileName() + ".revisions"), tips);
        Path objects = file.resolveSibling(file.getFileName() + ".objects");
        try {
            run(revisions, into(objects), "rev-list", "--objects", "--missing=allow-any", "--stdin");
            packObjects(objects, file);
        } finally {
            Files.delete(revisions);
            Files.deleteIfExists(objects);
        }
    }

    /** Writes a pack of the objects that {@code list} names, one a line. */
    void packObjects(Path list, Path file) throws IOException {
        run(list, into(file), "pack-objects", "-q", "--stdout", "--delta-base-offset");
    }

    private static HostCommand.Reader<Long> into(Path file) {
        return output -> Files.copy(output, file, StandardCopyOption.REPLACE_EXISTING);
    }

    public HostGit with(String variable, String value) {
        return with(Map.of(variable, value));
    }

    public HostGit with(Map<String, String> variables) {
        Map<String, String> more = new HashMap<>(environment);
        more.putAll(variables);
        return new HostGit(folder, more);
    }

    /** Git's output without its last newline; empty if it failed. */
    public Optional<String> ask(String... arguments) throws IOException {
        HostCommand.Result<String> result = attempt(null, HostCommand::text, arguments);
        return result.succeeded() ? Optional.of(chomp(result.output())) : Optional.empty();
    }

    /** Git's output without its last newline. */
    public String run(String... arguments) throws IOException {
        return chomp(run(null, HostCommand::text, arguments));
    }

    public <T> T run(@Nullable Path input, HostCommand.Reader<T> reader, String... arguments) throws IOException {
        HostCommand.Result<T> result = attempt(input, reader, arguments);
        if (!result.succeeded()) {
            throw new Failure(subcommand(arguments), result.errors());
        }
        return result.output();
    }

    /** Git exited with an error. */
    public static final class Failure extends IOException {
        private final String errors;

        private Failure(String subcommand, String errors) {
            super("git " + subcommand + ": " + errors);
            this.errors = errors;
        }

        /** In git's own words. */
        public String errors() {
            return errors;
        }
    }

    private static String subcommand(String... arguments) {
        int at = 0;
        while (arguments[at].equals("-c")) {
            at += 2;
        }
        return arguments[at];
    }

    /** A commit is its own ancestor. False too if either is unknown. */
    public boolean isAncestor(String ancestor, String commit) throws IOException {
        return ask("merge-base", "--is-ancestor", ancestor, commit).isPresent();
    }

    /** The entries of a command that was given {@code -z}. */
    public List<String> entries(String... arguments) throws IOException {
        return Arrays.stream(run(arguments).split("\0"))
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    public <T> HostCommand.Result<T> attempt(@Nullable Path input, HostCommand.Reader<T> reader, String... arguments)
            throws IOException {
        return HostCommand.run(command(arguments), environment, LIMIT, input, reader);
    }

    /** For a command that answers question after question. The caller ends it. */
    public Process start(String... arguments) throws IOException {
        return HostCommand.builder(command(arguments), environment).start();
    }

    private List<String> command(String... arguments) {
        List<String> command = new ArrayList<>(List.of("git", "-C", folder.toString()));
        SETTINGS.forEach(setting -> command.addAll(List.of("-c", setting)));
        command.addAll(List.of(arguments));
        return command;
    }

    private static String chomp(String output) {
        return output.endsWith("\n") ? output.substring(0, output.length() - 1) : output;
    }

    /** The arguments that move a checked-out branch forward, whatever the user's merge settings, and overwrite no file. */
    public static String[] fastForward(String branch, String to) {
        return new String[] {
            "-c",
            "branch." + branch + ".mergeOptions=",
            "merge",
            "-q",
            "--ff-only",
            "--no-autostash",
            "--no-overwrite-ignore",
            "--no-verify-signatures",
            to
        };
    }
}
