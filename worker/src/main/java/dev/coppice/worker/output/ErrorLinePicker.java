package dev.coppice.worker.output;

import java.util.List;
import java.util.regex.Pattern;

/** Picks the line of a failed command's output that says most of why it failed. */
public final class ErrorLinePicker {
    private static final Pattern NOISE = Pattern.compile(
            String.join(
                    "|",
                    // Stack frames and the marks around them
                    "at .*(:\\d+\\)?|\\))( \\{)?|File \".*\", line \\d+.*|\\.\\.\\. \\d+ (more|common frames omitted)|from \\S+:\\d+:in .*",
                    "\\d+: \\S.*|\\S+\\.go:\\d+ .*|note: run with `RUST_BACKTRACE.*|Node\\.js v[\\d.]+|\\W*",
                    "(code|errno|syscall|path|requireStack|generatedMessage|actual|expected|operator|diff): .*|'[^']*',?",
                    // Where to read more, and that a script failed
                    "npm (notice|warn|WARN).*|npm (error|ERR!)( (A complete log.*|\\s*/\\S*\\.log|(code|path|errno|syscall|command|workspace|location) .*|Lifecycle script.*|\\s*at .*))?",
                    "ELIFECYCLE.*|info Visit .*|error Command failed with exit code.*|g?make(\\[\\d+])?: (\\*\\*\\* \\[.*|(Entering|Leaving) .*)",
                    "\\[INFO].*|\\[ERROR]( (-> )?\\[Help \\d+].*| To see the full.*| Re-run Maven.*| For more information.*| After correcting.*|\\s+mvn <args>.*| See .*| Please refer to .*)?",
                    ".*LOG: +database system is shut down|BUILD FAILED.*|\\d+ actionable tasks?.*|\\* (Try|Get more help).*|> (Run with|Get more help) .*|error: test failed, to rerun.*",
                    "(\\[notice]|hint:|HINT:) .*|(Ran all test suites|Time: |Snapshots: |Start at |Duration ).*|[#ℹ] (duration_ms|todo|skipped|cancelled) .*"));
    private static final Pattern CAUSE = Pattern.compile(
            "(?i).*(error|exception|fatal|fail|panic|not found|no such|denied|refused|cannot|unable|invalid).*");
    private static final Pattern NPM = Pattern.compile("npm (error|ERR!) .*");
    private static final int LONGEST = 1000;

    private ErrorLinePicker() {}

    /** The last line, unless that is a stack frame, a pointer to a log or the like. */
    public static String of(String output) {
        List<String> all = output.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .toList();
        if (all.isEmpty()) {
            return "";
        }
        String last = all.get(all.size() - 1);
        if (!isNoise(last)) {
            return last;
        }
        List<String> lines = all.stream().filter(line -> !isNoise(line)).toList();
        // npm gives the cause first, and advice after it.
        return lines.stream()
                .filter(NPM.asMatchPredicate())
                .filter(line -> !line.matches("npm \\S+ \\d+"))
                .findFirst()
                .or(() -> lines.stream().filter(CAUSE.asMatchPredicate()).reduce((earlier, later) -> later))
                .orElse(lines.isEmpty() ? last : lines.get(lines.size() - 1));
    }

    private static boolean isNoise(String line) {
        return line.length() <= LONGEST && NOISE.matcher(line).matches();
    }
}
