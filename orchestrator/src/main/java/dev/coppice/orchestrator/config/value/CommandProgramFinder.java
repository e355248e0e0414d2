package dev.coppice.orchestrator.config.value;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.worker.process.ProgramFinder;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the programs that a shell command starts, as far as that can be told without running it. */
public final class CommandProgramFinder {
    private static final Pattern QUOTED =
            Pattern.compile("(?s)'[^']*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|<<.*|(?<!\\S)#[^\\n]*|\\\\\\n|[0-9]?>&[0-9-]|&>");
    private static final Pattern START = Pattern.compile(
            "(?:^|[;&|\\n])\\s*+(?:(?:\\w+=\\S*+|exec|if|then|else|do|!)\\s++)*+([A-Za-z][\\w.+-]*+)(?![=(/)])");
    private static final Set<String> OF_THE_SHELL = Set.of(
            ("alias break case cd command continue declare done elif esac eval exec exit export fi for function hash"
                            + " local popd pushd read return set shift shopt source time trap type ulimit umask unset until wait while")
                    .split(" "));
    /** What follows one of these may be found elsewhere. */
    private static final Pattern CHANGES_PATH =
            Pattern.compile("(?s)(PATH=|(^|[\\s;&])(source|\\.|eval|function)\\s|\\w+\\(\\)).*");

    private CommandProgramFinder() {}

    /** Those that are not on this PATH. Blocks. */
    public static List<String> missing(@Nullable String command, String path) {
        String plain = CHANGES_PATH
                .matcher(QUOTED.matcher(requireNonNullElse(command, "")).replaceAll("_"))
                .replaceFirst("");
        return START.matcher(plain)
                .results()
                .map(found -> found.group(1))
                .filter(name -> !OF_THE_SHELL.contains(name)
                        && ProgramFinder.find(name, path).isEmpty())
                .distinct()
                .toList();
    }
}
