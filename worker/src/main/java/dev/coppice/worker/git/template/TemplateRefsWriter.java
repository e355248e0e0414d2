package dev.coppice.worker.git.template;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.RepositoryFileWriter;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.objects.SandboxRefs;
import dev.coppice.worker.spec.RepositorySpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the refs that an attempt is given into its template, and copies them from there into a cached repository. */
public final class TemplateRefsWriter {
    private final SourceRepository source;
    private final RepositorySpec spec;
    private final EarlierTurns earlierTurns;

    TemplateRefsWriter(SourceRepository source, RepositorySpec spec, EarlierTurns earlierTurns) {
        this.source = source;
        this.spec = spec;
        this.earlierTurns = earlierTurns;
    }

    /** {@code tips} are those of the given ids that the repository has. */
    void write(TemplateFolderWriter folder, SandboxRefs given, Set<String> tips) throws IOException {
        Map<String, String> refs = new LinkedHashMap<>(given.refs());
        refs.values().retainAll(tips);
        String branch = SandboxRefs.HEADS + spec.baseBranch();
        if (spec.baseBranch() != null && !(earlierTurns.isReply() && isAheadOfBase(refs.get(branch)))) {
            refs.put(branch, spec.base());
        }
        String packed = RepositoryFileWriter.packedRefs(refs);
        folder.put("packed-refs", packed);
        folder.put(TemplateDescription.TIPS, String.join("\n", tips));
        for (Map.Entry<String, String> ref : given.symbolic().entrySet()) {
            folder.put(ref.getKey(), "ref: " + ref.getValue() + "\n");
        }
        Set<String> earlier = new TreeSet<>();
        for (Path turnFiles : earlierTurns.turnFiles()) {
            earlier.addAll(OptionalHostFiles.text(
                            TemplateDescription.folderIn(turnFiles).resolve("packed-refs"))
                    .lines()
                    .toList());
        }
        if (earlierTurns.lastCommit() != null
                && !earlier.equals(Set.copyOf(packed.lines().toList()))) {
            folder.put("earlier-refs", TemplateFolderWriter.lines(earlier.stream()));
        }
        Stream<String> branchTips = Stream.concat(
                earlier.stream()
                        .map(line -> line.split(" ", 2))
                        .filter(words -> words.length == 2 && SandboxRefs.isBranch(words[1]))
                        .map(words -> words[0]),
                refs.keySet().stream().filter(SandboxRefs::isBranch).map(refs::get));
        folder.putUnlessEmpty(
                "other-commits",
                TemplateFolderWriter.lines(
                        Stream.concat(branchTips, given.commits().stream().filter(tips::contains))
                                .filter(id -> !id.equals(spec.base()) && !id.equals(spec.start()))
                                .distinct()));
    }

    private boolean isAheadOfBase(@Nullable String tip) throws IOException {
        return tip != null && !tip.equals(spec.base()) && !source.git().isAncestor(tip, spec.base());
    }

    /**
     * Gives a cached repository the refs, settings and ignore rules of a turn's template, and puts it on a branch. The host may
     * write to it, since no agent has.
     */
    public static void copyInto(Path git, Path turnFiles, String branch, String commit) throws IOException {
        Path template = TemplateDescription.folderIn(turnFiles);
        Files.deleteIfExists(git.resolve("shallow"));
        for (String file : List.of("shallow", "config", "info/exclude")) {
            if (Files.exists(template.resolve("repository").resolve(file))) {
                Files.copy(
                        template.resolve("repository").resolve(file),
                        git.resolve(file),
                        StandardCopyOption.REPLACE_EXISTING);
            }
        }
        Files.copy(template.resolve("packed-refs"), git.resolve("packed-refs"), StandardCopyOption.REPLACE_EXISTING);
        FileTrees.delete(git.resolve("refs/remotes"));
        if (Files.exists(template.resolve("refs"))) {
            FileTrees.copy(template.resolve("refs"), git.resolve("refs"));
        }
        Files.writeString(FileTrees.clear(git, git.resolve("refs/heads").resolve(branch)), commit + "\n");
        Files.writeString(git.resolve("HEAD"), "ref: refs/heads/" + branch + "\n");
    }
}
