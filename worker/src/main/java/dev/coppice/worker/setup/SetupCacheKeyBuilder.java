package dev.coppice.worker.setup;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.coppice.worker.filesystem.FileChangeStamp;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.template.TemplateDescription;
import dev.coppice.worker.journal.TextListHash;
import dev.coppice.worker.layout.SandboxLayout;
import dev.coppice.worker.packages.UserRegistrySettings;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.SandboxSpec;
import dev.coppice.worker.spec.SetupCacheSharingKey;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.threads.IoSupplier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Names an entry of the setup cache by what its setup could see. */
public final class SetupCacheKeyBuilder {
    private static final int MOST_STAMPS = 20_000;

    private final TurnSpec spec;
    private final SandboxLayout layout;
    private final IoSupplier<Map<String, String>> secrets;
    private final Map<String, String> userEnvironment;
    private @Nullable String name;

    /** {@code secrets} include those in files. */
    public SetupCacheKeyBuilder(
            TurnSpec spec,
            SandboxLayout layout,
            IoSupplier<Map<String, String>> secrets,
            Map<String, String> userEnvironment) {
        this.spec = spec;
        this.layout = layout;
        this.secrets = secrets;
        this.userEnvironment = userEnvironment;
    }

    TurnSpec spec() {
        return spec;
    }

    SandboxLayout layout() {
        return layout;
    }

    /** It walks many files, so the first answer is kept. */
    String of(SetupCommandRunner command) throws IOException {
        if (name == null) {
            name = fingerprint(command.inputs());
        }
        return name;
    }

    private String fingerprint(Optional<SetupInputs> inputs) throws IOException {
        SandboxSpec sandbox = spec.sandbox();
        SetupCacheSharingKey sharing = requireNonNull(spec.setupSharing());
        Path template = TemplateDescription.folderIn(layout.turnFiles());
        String submodules = OptionalHostFiles.text(TemplateDescription.submodulesIn(layout.turnFiles()));
        return TextListHash.of(List.of(
                requireNonNull(spec.setup()),
                spec.project().setupFolder(),
                layout.worktree(),
                // A setup with the whole worktree can also ask git for its commit and refs, as version stamps do.
                inputs.isPresent()
                        ? List.of(inputs.get().entries(), inputs.get().hasSubmodule() ? submodules : "")
                        : List.of(
                                spec.repository().start(),
                                TemplateDescription.historyIn(layout.turnFiles()),
                                submodules),
                layout.template().cacheKey(),
                OptionalHostFiles.text(template.resolve("repository/config")),
                OptionalHostFiles.text(template.resolve("repository/info/exclude")),
                OptionalHostFiles.text(template.resolve(TemplateDescription.GLOBAL_SETTINGS)),
                sharing.profile(),
                new TreeMap<>(sandbox.env()),
                new TreeMap<>(sandbox.userVariables()),
                secrets.get(),
                sandbox.network().mode(),
                sandbox.home().copyOnWrite(),
                String.valueOf(sandbox.rootfs()),
                UserRegistrySettings.read(sandbox.home().path(), userEnvironment)
                        .toolSetup(null),
                stampsOfPrograms(),
                stamps(spec.repository().include().stream()
                        .map(spec.repository().root()::resolve)
                        .toList()),
                stamps(sharing.listed())));
    }

    /** An install or upgrade changes the program's folder. */
    private List<String> stampsOfPrograms() {
        return ProgramFinder.folders(ProgramFinder.searchPath(spec.sandbox().userVariables())).stream()
                .filter(folder -> !folder.startsWith(layout.worktree()))
                .map(FileChangeStamp::of)
                .toList();
    }

    /** Level by level, so that the limit leaves out the deepest. */
    private List<String> stamps(List<Path> roots) {
        List<String> stamps = new ArrayList<>();
        Deque<Path> left = new ArrayDeque<>(roots);
        while (!left.isEmpty() && stamps.size() < MOST_STAMPS) {
            Path path = left.remove();
            boolean isFolder = roots.contains(path) ? Files.isDirectory(path) : Files.isDirectory(path, NOFOLLOW_LINKS);
            stamps.add(path + (isFolder ? "/" : FileChangeStamp.of(path)));
            if (isFolder) {
                FileTrees.children(path).stream()
                        .filter(child -> !child.endsWith(".git")
                                && !child.equals(layout.worktree())
                                && !spec.sandbox().home().hidden().contains(child))
                        .forEach(left::add);
            }
        }
        return stamps;
    }
}
