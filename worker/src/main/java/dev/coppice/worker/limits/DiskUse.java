package dev.coppice.worker.limits;

import dev.coppice.worker.files.Programs;
import dev.coppice.worker.process.HostCommand;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How much room a folder takes. */
public final class DiskUse {
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static final Pattern TOTAL = Pattern.compile("\\d+");

    private DiskUse() {}

    /** Unlike Java, du counts blocks, and a hard link once. It fails over a file that vanishes, but still sums. */
    public static long bytes(Path folder) throws IOException {
        Matcher total = TOTAL.matcher(HostCommand.run(
                        List.of("du", "-sk", "--", folder.toString()),
                        Map.of("PATH", Programs.SYSTEM_PATH + ":" + System.getenv("PATH")),
                        LIMIT)
                .output());
        return total.lookingAt() ? Long.parseLong(total.group()) * 1024 : 0;
    }
}
