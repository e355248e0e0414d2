package dev.coppice.worker.git.checkout;

import dev.coppice.worker.git.CommitSpecialFiles;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.home.CredentialFinder;
import dev.coppice.worker.home.ExposedCredentialFileFinder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Finds tracked files that look like secrets. */
public final class TrackedSecretFileFinder {
    /** Projects commit these for their harmless settings, so the name alone says nothing. */
    private static final Pattern SETTINGS = Pattern.compile("(?s)(.*/)?(\\.npmrc|\\.envrc|\\.pypirc|pip\\.conf)");

    private static final int MOST_READ = 50;
    private static final int MOST_BYTES = 1 << 20;

    private TrackedSecretFileFinder() {}

    public static List<String> in(HostGit git, String commit) throws IOException {
        List<String> found = new ArrayList<>();
        Map<String, Boolean> harmless = new HashMap<>();
        for (Map.Entry<String, String> file :
                CommitSpecialFiles.of(git, commit).namedLikeSecrets().entrySet()) {
            String path = file.getKey();
            boolean settings = SETTINGS.matcher(path).matches();
            if (settings && !harmless.containsKey(file.getValue()) && harmless.size() < MOST_READ) {
                byte[] text = git.offline()
                        .attempt(null, output -> output.readNBytes(MOST_BYTES), "cat-file", "blob", file.getValue())
                        .output();
                ExposedCredentialFileFinder.Given given = new ExposedCredentialFileFinder.Given(
                        Path.of(path.replaceFirst("(?s).*/", "")), path, false, false, List.of());
                harmless.put(file.getValue(), CredentialFinder.find(given, text).isEmpty());
            }
            if (!settings || !harmless.getOrDefault(file.getValue(), false)) {
                found.add(path);
            }
        }
        return found;
    }
}
