package dev.coppice.worker.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.files.Resources;
import dev.coppice.worker.files.Trees;
import dev.coppice.worker.spec.Identity;
import dev.coppice.worker.spec.Inside;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.RepositorySpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The files from which {@code workspace.sh} makes an attempt's own repository, and the mounts that it needs. */
public final class PrivateRepository {
    public static final String SCRIPT = "workspace.sh";

    private PrivateRepository() {}

    public static void writeSeed(Path kit, SourceRepository source, RepositorySpec spec, Path home) throws IOException {
        Path seed = Files.createDirectories(kit.resolve("git"));
        Files.writeString(kit.resolve(SCRIPT), Resources.text(PrivateRepository.class, SCRIPT));
        Files.writeString(seed.resolve("config"), config(source));
        Files.write(
                seed.resolve("alternates"),
                IntStream.range(0, source.objectFolders().size())
                        .mapToObj(index -> borrowed(index).toString())
                        .toList());
        Files.writeString(seed.resolve("packed-refs"), refs(source, spec));
        Files.writeString(seed.resolve("exclude"), excludes(source, spec, home));
        Files.writeString(seed.resolve("message"), spec.message() + "\n");
        Files.writeString(
                seed.resolve("included"),
                spec.include().stream().map(path -> path + "\0").collect(Collectors.joining()));
        Path shallow = source.gitFolder().resolve("shallow");
        if (Files.exists(shallow)) {
            Files.write(seed.resolve("shallow"), Files.readAllBytes(shallow));
        }
    }

    public static List<Mount> objectMounts(SourceRepository source, Path emptyFile) {
        List<Mount> mounts = new ArrayList<>();
        for (int index = 0; index < source.objectFolders().size(); index++) {
            Path objects = source.objectFolders().get(index);
            mounts.add(Mount.readOnly(objects, borrowed(index)));
            // It names host paths. The private repository lists the same folders by their paths inside.
            if (Files.exists(SourceRepository.alternatesOf(objects))) {
                mounts.add(Mount.readOnly(emptyFile, SourceRepository.alternatesOf(borrowed(index))));
            }
        }
        return mounts;
    }

    /** Copies the listed ignored files into a worktree. */
    public static void copyIncluded(RepositorySpec spec, Path workspace) throws IOException {
        for (String path : spec.include()) {
            Path file = spec.root().resolve(path);
            if (Files.isRegularFile(file)) {
                Files.copy(file, Trees.clear(workspace, workspace.resolve(path)));
            }
        }
    }

    public static Map<String, String> identity(Identity author) {
        return Map.of(
                "GIT_AUTHOR_NAME", author.name(),
                "GIT_AUTHOR_EMAIL", author.email(),
                "GIT_COMMITTER_NAME", author.name(),
                "GIT_COMMITTER_EMAIL", author.email());
    }

    private static Path borrowed(int index) {
        return Inside.OBJECTS.resolve(Integer.toString(index));
    }

    static String config(SourceRepository source) {
        boolean sha1 = source.objectFormat().equals("sha1");
        return """
                [core]
                \trepositoryformatversion = %d
                \tbare = true
                \tlogAllRefUpdates = true
                [gc]
                \tauto = 0
                [maintenance]
                \tauto = false
                [commit]
                \tgpgSign = false
                """.formatted(sha1 ? 0 : 1)
                + (sha1 ? "" : "[extensions]\n\tobjectFormat = " + source.objectFormat() + "\n");
    }

    private static String refs(SourceRepository source, RepositorySpec spec) throws IOException {
        String tags = source.git().run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags");
        String branch = spec.baseBranch() == null ? "" : spec.base() + " refs/heads/" + spec.baseBranch() + "\n";
        return branch + (tags.isEmpty() ? "" : tags + "\n");
    }

    /** What the user ignores outside the tracked .gitignore files is ignored in the worktree too. */
    private static String excludes(SourceRepository source, RepositorySpec spec, Path home) throws IOException {
        Path global = source.git()
                .ask("config", "--type=path", "core.excludesFile")
                .map(spec.root()::resolve)
                .orElse(home.resolve(".config/git/ignore"));
        StringBuilder text = new StringBuilder();
        for (Path file : List.of(global, source.gitFolder().resolve("info/exclude"))) {
            if (Files.isRegularFile(file) && Files.isReadable(file)) {
                text.append(new String(Files.readAllBytes(file), UTF_8)).append('\n');
            }
        }
        spec.include()
                .forEach(path -> text.append('/')
                        .append(path.replaceAll("[\\\\*?\\[ ]", "\\\\$0"))
                        .append('\n'));
        return text.toString();
    }
}
