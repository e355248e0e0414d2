package dev.coppice.worker.git.template;

import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.CheckoutSettings;
import dev.coppice.worker.git.CommitSpecialFiles;
import dev.coppice.worker.git.GitConfig;
import dev.coppice.worker.git.LfsObjects;
import dev.coppice.worker.git.RepositoryFileWriter;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.checkout.GitInfoFiles;
import dev.coppice.worker.git.checkout.SandboxGitSettings;
import dev.coppice.worker.git.checkout.Submodules;
import dev.coppice.worker.git.objects.PackLayer;
import dev.coppice.worker.git.objects.RepositoryLayers;
import dev.coppice.worker.git.objects.SandboxRefs;
import dev.coppice.worker.journal.TextListHash;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.SandboxPaths;
import dev.coppice.worker.threads.IoSupplier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the scripts beside this class, and the files from which they make an attempt's private repository. */
public final class TemplateWriter {
    private static final Map<String, String> SCRIPTS = Stream.of(
                    "repository.sh",
                    "checkout.sh",
                    "setup.sh",
                    "clean-check.sh",
                    "snapshot.sh",
                    "submodules.sh",
                    "conflicts.sh",
                    "unfinished.sh",
                    "off-branch.sh",
                    "withhold.sh")
            .collect(Collectors.toMap(name -> name, name -> BundledFiles.text(TemplateWriter.class, name)));

    private static final String INCLUDE = "[include]\n\tpath = " + SandboxPaths.GIT_SETTINGS + "\n";

    private final SourceRepository source;
    private final RepositorySpec spec;
    private final TemplateFolderWriter folder;
    private final GitObjectLender lender;

    public TemplateWriter(SourceRepository source, RepositorySpec spec, Path turnFiles, GitObjectLender lender) {
        this.source = source;
        this.spec = spec;
        this.folder = new TemplateFolderWriter(TemplateDescription.folderIn(turnFiles));
        this.lender = lender;
    }

    /** {@code lfs} if the sandbox has git-lfs. */
    public TemplateDescription write(EarlierTurns earlier, Path home, boolean lfs) throws IOException {
        IoSupplier<GitConfig> readConfig = HostCommand.inBackground(() -> GitConfig.of(source.git()));
        IoSupplier<SandboxRefs> readRefs = HostCommand.inBackground(() -> SandboxRefs.of(source, spec));
        Files.createDirectories(folder.path());
        for (Map.Entry<String, String> script : SCRIPTS.entrySet()) {
            folder.put(script.getKey(), script.getValue());
        }
        CommitSpecialFiles facts = CommitSpecialFiles.of(source.git(), spec.start(), spec.base());
        SandboxRefs given = readRefs.get();
        RepositoryLayers.Loan loan = borrow(
                source, earlier.lastCommit() == null ? given : given.withCommit(earlier.lastCommit()), "repository");
        new TemplateRefsWriter(source, spec, earlier).write(folder, given, loan.tips());

        GitConfig all = readConfig.get();
        CheckoutSettings settings = CheckoutSettings.of(all);
        LfsObjects largeFiles = LfsObjects.of(source, settings);
        GitInfoFiles info = GitInfoFiles.of(source, settings, spec.root(), home);
        String config = RepositoryFileWriter.config(source.objectFormat(), false)
                + settings.asConfig()
                + GitInfoFiles.globalConfig(SandboxPaths.TEMPLATE)
                + (lfs ? lfsConfig(largeFiles, facts) : "");
        writeSettings(config, SandboxGitSettings.of(all, given.refs().keySet()), info, facts);
        String cacheKey = TextListHash.of(List.of(
                source.identity(),
                config,
                facts.attributes(),
                info.attributes(),
                info.globalAttributes(),
                info.sparse()));

        List<Mount> large = lender.lendLargeFiles(source, largeFiles, loan.all(), facts);
        TemplateDescription.Checkout start = lender.checkout(spec.start(), loan.all(), large);
        TemplateDescription.Checkout shared = loan.all().equals(loan.shared())
                ? start
                : facts.files() < TemplateDescription.SMALL_BELOW
                        ? null
                        : sharedCheckout(given, loan, facts, largeFiles);
        List<Mount> mounts = new ArrayList<>(List.of(lender.mount()));
        mounts.addAll(start.mounts());
        return new TemplateDescription(
                cacheKey,
                facts.files(),
                writeSubmodules(),
                mounts,
                large.stream().skip(1).toList(),
                start,
                shared);
    }

    private void writeSettings(String config, SandboxGitSettings clone, GitInfoFiles info, CommitSpecialFiles facts)
            throws IOException {

        folder.put("repository/config", config + clone.remotes() + INCLUDE);
        Files.createDirectories(folder.path().resolve("repository/hooks"));
        folder.put(TemplateDescription.LOCAL_SETTINGS, clone.local(spec.author(), spec.branch(), spec.baseBranch()));
        folder.put(
                TemplateDescription.GLOBAL_SETTINGS,
                clone.global(spec.author()) + GitInfoFiles.globalConfig(SandboxPaths.TEMPLATE));
        folder.put(
                "repository/info/exclude",
                info.exclude() + "\n"
                        + TemplateFolderWriter.lines(
                                spec.include().stream().map(path -> "/" + path.replaceAll("[\\\\*?\\[ ]", "\\\\$0"))));
        folder.putUnlessEmpty(GitInfoFiles.GLOBAL_EXCLUDES, info.globalExcludes());
        folder.putUnlessEmpty(GitInfoFiles.GLOBAL_ATTRIBUTES, info.globalAttributes());
        folder.putUnlessEmpty("repository/info/attributes", info.attributes());
        folder.putUnlessEmpty("sparse-checkout", info.sparse());
        if (!facts.attributes().isEmpty() || info.convertFiles() || config.contains("autocrlf")) {
            folder.put("has-attributes", "yes");
        }
        folder.put("message", spec.message() + "\n");
        folder.put("included", TemplateFolderWriter.fields(spec.include().stream()));
        folder.put(
                "gitlinks",
                TemplateFolderWriter.fields(
                        facts.gitlinks().entrySet().stream().map(link -> link.getValue() + " " + link.getKey())));
    }

    /** A checkout for later attempts must hold nothing that is specific to one task, such as uncommitted work. */
    private TemplateDescription.@Nullable Checkout sharedCheckout(
            SandboxRefs given, RepositoryLayers.Loan loan, CommitSpecialFiles facts, LfsObjects largeFiles)
            throws IOException {
        boolean addsObjects = loan.all().stream()
                .anyMatch(layer -> !loan.shared().contains(layer)
                        && !layer.contents().files().isEmpty());
        Optional<String> commit = given.shared().contains(spec.start()) || !addsObjects
                ? Optional.of(spec.start())
                : given.branchTips().stream().filter(loan.tips()::contains).findFirst();
        // The files that a partial clone has fetched lately are in the top layer alone.
        boolean partial = source.mayBePartial();
        if (commit.isEmpty()
                || loan.shared().isEmpty()
                || (partial && !commit.get().equals(spec.start()))) {
            return null;
        }
        List<PackLayer> stack = partial ? loan.all() : loan.shared();
        CommitSpecialFiles other = CommitSpecialFiles.of(source.git(), commit.get());
        return other.attributes().equals(facts.attributes())
                        && lfsConfig(largeFiles, other).equals(lfsConfig(largeFiles, facts))
                ? lender.checkout(commit.get(), stack, lender.lendLargeFiles(source, largeFiles, stack, other))
                : null;
    }

    /** Says whether there are any. */
    private boolean writeSubmodules() throws IOException {
        List<Submodules.Copy> copies =
                Submodules.of(source, spec.root(), spec.start()).found();
        for (int index = 0; index < copies.size(); index++) {
            Submodules.Copy copy = copies.get(index);
            borrow(
                    copy.source(),
                    SandboxRefs.of(copy.source(), List.of(copy.commit()), spec),
                    "modules/" + (index + 1));
        }
        if (!copies.isEmpty()) {
            folder.put(
                    TemplateDescription.SUBMODULES,
                    TemplateFolderWriter.fields(copies.stream()
                            .flatMap(copy -> Stream.of(
                                    copy.parent(),
                                    copy.path(),
                                    copy.name(),
                                    copy.commit(),
                                    copy.source().objectFormat()))));
            folder.put(
                    "module-config",
                    "[submodule]\n\tactive = .\n" + GitInfoFiles.globalConfig(SandboxPaths.TEMPLATE) + INCLUDE);
        }
        return !copies.isEmpty();
    }

    /** Points the repository in the template's folder {@code name} at the objects that it is lent. */
    private RepositoryLayers.Loan borrow(SourceRepository from, SandboxRefs given, String name) throws IOException {
        GitObjectLender.Lent lent = lender.lend(from, given);
        folder.put(name + "/objects/info/alternates", lent.alternate() + "\n");
        folder.putUnlessEmpty(
                name + "/shallow", OptionalHostFiles.text(from.gitFolder().resolve("shallow")));
        return lent.loan();
    }

    private static String lfsConfig(LfsObjects largeFiles, CommitSpecialFiles facts) {
        String skip = largeFiles.whyPointers(facts.pointers(), true).isPresent() ? " --skip" : "";
        return """
                [filter "lfs"]
                \tprocess = git-lfs filter-process%s
                \tsmudge = git-lfs smudge%s -- %%f
                \tclean = git-lfs clean -- %%f
                [lfs]
                \tskipDownloadErrors = true
                """.formatted(skip, skip);
    }
}
