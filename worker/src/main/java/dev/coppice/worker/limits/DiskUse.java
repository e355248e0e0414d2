package dev.coppice.worker.limits;

import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How much room a folder takes. */
public final class DiskUse {
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static final Pattern LINE = Pattern.compile("(?s)(\\d+)\t(.*)");
    private static final int MOST_AT_ONCE = 100;
    private static final String SIZE_FILE = "bytes";

    private DiskUse() {}

    public static long bytes(Path folder) throws IOException {
        return bytes(List.of(folder)).getOrDefault(folder, 0L);
    }

    /** Writes the size of {@code measured} into {@code folder}, for {@link #recordedSize}. */
    public static void recordSize(Path folder, Path measured) throws IOException {
        Journal.write(folder.resolve(SIZE_FILE), bytes(measured));
    }

    /** Zero if no size is recorded. */
    public static long recordedSize(Path folder) {
        try {
            return Journal.read(folder.resolve(SIZE_FILE), Long.class).orElse(0L);
        } catch (IOException e) {
            return 0;
        }
    }

    /**
     * Unlike Java, du counts blocks, and a hard link once. It fails over a file that vanishes, but still sums. A folder
     * that is missing is left out.
     */
    public static Map<Path, Long> bytes(List<Path> folders) throws IOException {

        Map<Path, Long> sizes = new HashMap<>();
        for (int from = 0; from < folders.size(); from += MOST_AT_ONCE) {
            List<String> command = new ArrayList<>(List.of("du", "-sk0", "--"));
            folders.stream().skip(from).limit(MOST_AT_ONCE).forEach(folder -> command.add(folder.toString()));
            String listing = HostCommand.run(
                            command, Map.of("PATH", ProgramFinder.SYSTEM_PATH + ":" + System.getenv("PATH")), LIMIT)
                    .output();
            Stream.of(listing.split("\0"))
                    .map(LINE::matcher)
                    .filter(Matcher::matches)
                    .forEach(line -> sizes.put(Path.of(line.group(2)), Long.parseLong(line.group(1)) * 1024));
        }
        return sizes;
    }
}
