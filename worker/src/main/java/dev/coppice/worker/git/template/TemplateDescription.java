package dev.coppice.worker.git.template;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.SandboxPaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Describes the files from which the git scripts make an attempt's private repository. {@link TemplateWriter} writes them.
 *
 * @param cacheKey the same for all templates that check a commit out as the same files
 * @param mounts of the objects that it borrows
 * @param largeFileMounts of single Git LFS objects, which only the user's own commands need
 * @param start for a checkout of the turn's start
 * @param shared for a checkout of the nearest commit that is not specific to one task, if one has the same cache key
 */
public record TemplateDescription(
        String cacheKey,
        int files,
        boolean hasSubmodules,
        List<Mount> mounts,
        List<Mount> largeFileMounts,
        Checkout start,
        @Nullable Checkout shared) {
    static final String SUBMODULES = "submodules";
    static final String TIPS = "tips";
    /** The file for {@link SandboxPaths#GIT_SETTINGS}. */
    public static final String LOCAL_SETTINGS = "local-settings";
    /** The text for the private home's {@code .gitconfig}. */
    public static final String GLOBAL_SETTINGS = "global-settings";

    static final int SMALL_BELOW = 1000;

    /**
     * What a checkout needs that is made for other attempts.
     *
     * @param objects the attempt's object folder
     * @param layers those of the layers in it that hold the commit
     * @param mounts of Git LFS objects
     */
    public record Checkout(String commit, Path objects, List<String> layers, List<Mount> mounts) {}

    /** Whether a checkout is about as quick as the sandbox that makes it. */
    @JsonIgnore
    public boolean isSmall() {
        return files < SMALL_BELOW;
    }

    /** Where it lies on the host. A sandbox sees that as {@link SandboxPaths#TEMPLATE}. */
    public static Path folderIn(Path turnFiles) {
        return turnFiles.resolve(SandboxPaths.TEMPLATE.getFileName());
    }

    /** Lists the submodules of which the user has a copy, and so which the sandbox gets. Absent if there are none. */
    public static Path submodulesIn(Path turnFiles) {
        return folderIn(turnFiles).resolve(SUBMODULES);
    }

    /** All that git in a sandbox is told of refs and given of history. */
    public static String historyIn(Path turnFiles) throws IOException {
        Path folder = folderIn(turnFiles);
        return OptionalHostFiles.text(folder.resolve("packed-refs"))
                + OptionalHostFiles.text(folder.resolve(TIPS)).lines().sorted().toList();
    }
}
