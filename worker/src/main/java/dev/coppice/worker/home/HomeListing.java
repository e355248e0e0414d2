package dev.coppice.worker.home;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.coppice.worker.filesystem.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The files of a private home at one moment, from which to tell what an attempt changed. No content is read. */
public record HomeListing(Map<String, String> stamps) {
    private static final int MOST_FILES = 200_000;
    private static final int MOST_IN_A_FOLDER = 8;
    private static final int MOST_CHANGES = 100;

    /** Passes over {@code mountPoints}, which are relative, and which Coppice itself makes anew for each phase. */
    public static HomeListing of(Path home, Set<Path> mountPoints) throws IOException {
        Map<String, String> stamps = new HashMap<>();
        FileTrees.unlock(home);
        FileTrees.eachFile(home, (file, attributes) -> {
            Path relative = home.relativize(file);
            if (stamps.size() < MOST_FILES && !mountPoints.contains(relative)) {
                stamps.put(relative.toString(), stamp(file));
            }
        });
        return new HomeListing(stamps);
    }

    /** The change time, since an agent can forge the others. */
    private static String stamp(Path file) {
        try {
            return new TreeMap<>(Files.readAttributes(file, "unix:ctime,size,ino", NOFOLLOW_LINKS))
                    .values()
                    .toString();
        } catch (IOException e) {
            return "unreadable";
        }
    }

    /**
     * Paths added, changed or deleted since {@code before}. A folder with many is named once, with a slash.
     *
     * @param agentState the agent's own records: files, and folders in which only new files count as such
     */
    public List<String> changesSince(HomeListing before, List<String> agentState) {
        Map<String, List<String>> byFolder = Stream.concat(stamps.keySet().stream(), before.stamps.keySet().stream())
                .filter(path -> !Objects.equals(stamps.get(path), before.stamps.get(path)))
                .filter(path -> (before.stamps.containsKey(path) && !agentState.contains(path))
                        || agentState.stream().noneMatch(state -> (path + "/").startsWith(state + "/")))
                .distinct()
                .sorted()
                .collect(Collectors.groupingBy(HomeListing::folderOf, TreeMap::new, Collectors.toList()));
        return byFolder.entrySet().stream()
                .flatMap(folder -> folder.getValue().size() > MOST_IN_A_FOLDER
                        ? Stream.of(folder.getKey())
                        : folder.getValue().stream())
                .limit(MOST_CHANGES)
                .toList();
    }

    /** At most two levels deep; a file at the top stands for itself. */
    private static String folderOf(String path) {
        int first = path.indexOf('/');
        return first < 0 ? path : path.substring(0, Math.max(first, path.indexOf('/', first + 1)) + 1);
    }
}
