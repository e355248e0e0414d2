package dev.coppice.worker.git;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Makes the files of a repository without running git. */
public final class RepositoryFileWriter {
    private RepositoryFileWriter() {}

    /** Makes {@code folder} a bare repository with no ref and no object. */
    public static void createBare(Path folder, String objectFormat) throws IOException {
        for (String part : List.of("refs", "objects/info", "objects/pack")) {
            Files.createDirectories(folder.resolve(part));
        }
        Files.writeString(folder.resolve("HEAD"), "ref: refs/heads/unborn\n");
        Files.writeString(folder.resolve("config"), config(objectFormat, true));
    }

    public static String config(String objectFormat, boolean bare) {
        boolean sha1 = objectFormat.equals("sha1");
        return """
                [core]
                \trepositoryformatversion = %s
                \tbare = %b
                \tlogAllRefUpdates = true
                [gc]
                \tauto = 0
                [maintenance]
                \tauto = false
                [commit]
                \tgpgSign = false
                [submodule]
                \tactive = .
                """.formatted(sha1 ? 0 : 1, bare)
                + (sha1 ? "" : "[extensions]\n\tobjectFormat = " + objectFormat + "\n");
    }

    public static String packedRefs(Map<String, String> refs) {
        StringBuilder packed = new StringBuilder();
        refs.forEach((name, id) -> packed.append(id).append(' ').append(name).append('\n'));
        return packed.toString();
    }
}
