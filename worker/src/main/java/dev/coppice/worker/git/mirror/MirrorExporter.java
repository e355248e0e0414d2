package dev.coppice.worker.git.mirror;

import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.CheckoutSettings;
import dev.coppice.worker.git.CommitSpecialFiles;
import dev.coppice.worker.git.GitConfig;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.LfsObjects;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.checkout.GitInfoFiles;
import dev.coppice.worker.git.checkout.MandatoryCleanFilters;
import dev.coppice.worker.git.checkout.SandboxGitSettings;
import dev.coppice.worker.git.checkout.Submodules;
import dev.coppice.worker.git.objects.SandboxRefs;
import dev.coppice.worker.git.snapshot.Snapshot;
import dev.coppice.worker.spec.RepositorySpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The user's side of a mirror: says what a turn needs, and packs what the mirror lacks of that and nothing else. */
public final class MirrorExporter {
    private final SourceRepository source;
    private final RepositorySpec spec;

    public MirrorExporter(SourceRepository source, RepositorySpec spec) {
        this.source = source;
        this.spec = spec;
    }

    public MirrorManifest describe(Path home) throws IOException {
        GitConfig config = GitConfig.of(source.git());
        CheckoutSettings settings = CheckoutSettings.of(config);
        List<MirrorManifest.Part> parts = new ArrayList<>(List.of(part(".", source, SandboxRefs.of(source, spec))));
        Map<String, String> folders = new HashMap<>(Map.of(".", "."));
        for (Submodules.Copy copy : submodules()) {
            String folder = folders.get(copy.parent()) + "/modules/" + copy.name();
            folders.put(copy.parent() + "/" + copy.path(), folder);
            parts.add(part(folder, copy.source(), SandboxRefs.of(copy.source(), List.of(copy.commit()), spec)));
        }
        List<LfsObjects.Pointer> pointers =
                CommitSpecialFiles.of(source.git(), spec.start()).pointers();
        Map<String, String> files = new HashMap<>(
                GitInfoFiles.of(source, settings, spec.root(), home).byName());
        files.put(
                MandatoryCleanFilters.FILE,
                String.join("\n", MandatoryCleanFilters.of(source, config).configured()));
        files.put(
                SandboxGitSettings.FILE,
                SandboxGitSettings.of(config, parts.get(0).refs().keySet())
                        .config()
                        .text());
        return new MirrorManifest(
                parts,
                settings,
                files,
                LfsObjects.of(source, settings).whyPointers(pointers, true).isEmpty() ? pointers : List.of());
    }

    private static MirrorManifest.Part part(String folder, SourceRepository lender, SandboxRefs given)
            throws IOException {
        Map<String, String> refs = new TreeMap<>(given.refs());
        given.commits().forEach(commit -> refs.put(MirrorManifest.haveRef(commit), commit));
        return new MirrorManifest.Part(
                folder,
                lender.objectFormat(),
                OptionalHostFiles.text(lender.gitFolder().resolve("shallow")),
                refs,
                given.symbolic());
    }

    private List<Submodules.Copy> submodules() throws IOException {
        return Submodules.of(source, spec.root(), spec.start()).found();
    }

    /** {@code haves} come from the mirror and are not trusted. They can only make the pack smaller. */
    public void pack(MirrorManifest manifest, int index, List<String> haves, Path file) throws IOException {
        SourceRepository lender =
                index == 0 ? source : submodules().get(index - 1).source();
        HostGit git = lender.plainGit();
        Set<String> tips = lender.present(manifest.parts().get(index).refs().values());
        // Of a partial clone, having a commit does not mean having its files.
        if (CheckoutSettings.of(git).promisor().isPresent()) {
            git.packPresent(tips, file);
        } else {
            git.pack(
                    tips,
                    List.copyOf(lender.present(
                            haves.stream().filter(Snapshot::isObjectId).toList())),
                    file);
        }
    }

    public Path largeFile(LfsObjects.Pointer pointer) throws IOException {
        return pointer.in(
                LfsObjects.of(source, CheckoutSettings.of(source.git())).objects());
    }
}
