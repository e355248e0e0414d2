package dev.coppice.worker.home;

import dev.coppice.worker.filesystem.FileChangeStamp;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.home.ExposedCredentialFileFinder.Given;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Reads the credentials of a given file, and remembers which files have none. */
public final class CachingCredentialScanner {
    private static final int MOST_BYTES = 4 << 20;
    private static final int MOST_REMEMBERED = 50_000;
    /** A file that is this new could change again without a new stamp. */
    private static final Duration STABLE_AFTER = Duration.ofSeconds(2);

    // Every attempt copies the same folders of skills and commands, which are searched only once this way.
    private static final Set<String> WITHOUT_ANY = ConcurrentHashMap.newKeySet();

    private CachingCredentialScanner() {}

    /** Each value, with a word for what it is. A file that cannot be read is not given either. Blocks. */
    public static Map<String, String> in(Given file) {
        String version = file + FileChangeStamp.of(file.path());
        if (WITHOUT_ANY.contains(version) || !Files.isRegularFile(file.path())) {
            return Map.of();
        }
        try (InputStream in = Files.newInputStream(file.path())) {
            Map<String, String> found = CredentialFinder.find(file, in.readNBytes(MOST_BYTES));
            if (WITHOUT_ANY.size() >= MOST_REMEMBERED) {
                WITHOUT_ANY.clear();
            }
            if (found.isEmpty() && FileTrees.isOlder(file.path(), STABLE_AFTER)) {
                WITHOUT_ANY.add(version);
            }
            return found;
        } catch (IOException unreadable) {
            return Map.of();
        }
    }
}
