package dev.coppice.orchestrator.evidence;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the files of a repository that a check runs in order to start the tests. */
final class TestScriptFinder {
    private static final Pattern NAMED_AS_TEST =
            Pattern.compile("(?i)(.*[/._-])?(tests?|checks?|verify|spec|lint|ci)([._-][^/]*)?");
    private static final Pattern RUN = Pattern.compile(
            "\\s*(?:\\w+=\\S*\\s+)*(?:(?:(?:ba)?sh|node|\\S*python[\\d.]*|ruby|perl)\\s+(?:-\\S+\\s+)*)?[\"']?([\\w./-]+)[\"']?(?:\\s[^|]*)?");

    private TestScriptFinder() {}

    /**
     * A script counts by its name, or if it is a shell script whose exit code is the command's. Any other file in a command may
     * be the very code that is tested.
     */
    static Set<String> in(String command, String folder) {
        Set<String> paths = new HashSet<>();
        for (String part : command.split("&&|\\|\\||;|\\n", -1)) {
            Matcher run = RUN.matcher(part);
            if (part.length() < 1000
                    && run.matches()
                    && (run.group(1).endsWith(".sh")
                            || NAMED_AS_TEST.matcher(run.group(1)).matches())) {
                paths.add(Path.of(folder).resolve(run.group(1)).normalize().toString());
            }
        }
        return paths;
    }
}
