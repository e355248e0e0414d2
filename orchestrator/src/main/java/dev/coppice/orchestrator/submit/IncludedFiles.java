package dev.coppice.orchestrator.submit;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.config.settings.HomeSettings;
import dev.coppice.orchestrator.config.settings.Profile;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.image.SandboxRootSystem;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The untracked files that a profile brings from the checkout into the worktree.
 *
 * @param warnings name what will not be there as it is in the checkout
 */
record IncludedFiles(List<String> files, List<String> warnings) {
    private static final int MOST = 1000;

    /** Blocks. */
    static IncludedFiles of(SourceRepository source, Path root, String base, Profile profile, Path home)
            throws IOException {
        if (source.isBare()) {
            return new IncludedFiles(List.of(), List.of());
        }
        List<Path> mounted = profile.mountedPaths()
                .flatMap(path -> OptionalHostFiles.realPath(HomeSettings.resolve(home, path)).stream())
                .toList();
        List<String> entries = new ArrayList<>(matching(source.git(), root, profile));
        List<String> warnings = new ArrayList<>();
        for (Path listed : mounted.stream()
                .filter(path -> path.startsWith(root) && !home.startsWith(root))
                .toList()) {
            if (source.holdsCodeAt(base, root.relativize(listed))) {
                warnings.add("'" + listed + "' is not mounted, as the worktree's own code is at that path");
            } else if (Files.isRegularFile(listed)) {
                entries.add(root.relativize(listed).toString());
            }
        }
        Map<Boolean, List<String>> copied = entries.stream()
                .distinct()
                .collect(Collectors.partitioningBy(path -> !path.contains("\n")
                        && (Files.isRegularFile(root.resolve(path)) || Files.isSymbolicLink(root.resolve(path)))));
        List<String> files = requireNonNull(copied.get(true));
        if (files.size() > MOST) {
            throw Refusal.badInput(UserMessage.of(
                    "the include list matches " + files.size() + " files, and at most " + MOST
                            + " are copied; narrow it, or make them with ",
                    MessageTerms.SETUP));
        }
        List<String> others = requireNonNull(copied.get(false));
        if (!others.isEmpty()) {
            warnings.add("the include list matches what is not copied, such as a repository of its own: "
                    + TerminalText.firstFew(others) + "; list such a folder under sandbox.mounts");
        }
        List<String> dangling = new ArrayList<>();
        for (String path : files) {
            Optional<Path> target = OptionalHostFiles.realPath(root.resolve(path))
                    .filter(real -> Files.isSymbolicLink(root.resolve(path)));
            if (target.isPresent()
                    && !SandboxRootSystem.isSystem(target.get())
                    && mounted.stream().noneMatch(target.get()::startsWith)
                    && !(target.get().startsWith(root)
                            && (files.stream()
                                            .anyMatch(file -> root.resolve(file).startsWith(target.get()))
                                    || source.holdsCodeAt(base, root.relativize(target.get()))))) {
                dangling.add(path + " -> " + target.get());
            }
        }
        if (!dangling.isEmpty()) {
            warnings.add("included links lead to what the sandbox lacks: " + TerminalText.firstFew(dangling)
                    + "; list their targets under sandbox.mounts");
        }
        return new IncludedFiles(files, warnings);
    }

    private static List<String> matching(HostGit git, Path root, Profile profile) throws IOException {
        List<String> patterns = new ArrayList<>(profile.include().stream()
                .map(pattern -> "--exclude=" + pattern)
                .toList());
        if (Boolean.TRUE.equals(profile.worktreeInclude()) && Files.isRegularFile(root.resolve(".worktreeinclude"))) {
            patterns.add("--exclude-from=.worktreeinclude");
        }
        if (patterns.isEmpty()) {
            return List.of();
        }
        patterns.addAll(0, List.of("ls-files", "-z", "--others", "--ignored"));
        return git.entries(patterns.toArray(String[]::new));
    }
}
