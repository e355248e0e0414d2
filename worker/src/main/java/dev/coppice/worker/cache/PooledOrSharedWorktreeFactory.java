package dev.coppice.worker.cache;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.objects.ObjectStore;
import dev.coppice.worker.git.template.GitScriptLocator;
import dev.coppice.worker.git.template.TemplateDescription;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.machine.UnsupervisedSandbox;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.spec.CommitAuthor;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.SandboxPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Makes and updates one repository's cached trees, by running {@code checkout.sh} in a sandbox. For one thread only.
 *
 * @param template a copy of an attempt's, which outlives it
 */
record PooledOrSharedWorktreeFactory(
        Path folder, Path template, List<Mount> mounts, String commit, SandboxHostPrograms machine) {
    private static final Duration LIMIT = Duration.ofMinutes(30);
    private static final Path ORIGINAL = Path.of("/run/coppice/original");

    static PooledOrSharedWorktreeFactory of(
            Path folder, Path turnFiles, TemplateDescription.Checkout checkout, SandboxHostPrograms machine)
            throws IOException {
        Path copy = templates(folder).resolve(UUID.randomUUID().toString());
        FileTrees.copy(TemplateDescription.folderIn(turnFiles), copy);
        Path objects = copy.resolve("objects");
        ObjectStore.relend(checkout.objects(), checkout.layers(), objects.resolve("0"));
        List<Mount> mounts = new ArrayList<>(List.of(Mount.readOnly(objects, SandboxPaths.OBJECTS)));
        for (Mount mount : checkout.mounts()) {
            Files.createDirectories(objects.resolve(SandboxPaths.OBJECTS.relativize(mount.target())));
            mounts.add(mount);
        }
        return new PooledOrSharedWorktreeFactory(folder, copy, mounts, checkout.commit(), machine);
    }

    static Path templates(Path folder) {
        return folder.resolve("templates");
    }

    static Path ready(Path folder) {
        return folder.resolve("ready");
    }

    static Path work(Path folder) {
        return folder.resolve("work");
    }

    Path work() {
        return work(folder);
    }

    /** At full speed, since attempts wait for it. */
    PooledOrSharedWorktree createShared() throws IOException {
        return run("create-shared", PooledOrSharedWorktree.newIn(work(), commit), List.of());
    }

    /** With reflinks, each tree is a copy of one that is never handed out, and shares its blocks. */
    PooledOrSharedWorktree create(boolean reflinks) throws IOException {
        PooledOrSharedWorktree tree = PooledOrSharedWorktree.newIn(work(), commit);
        if (!reflinks) {
            return run("create-pooled", tree, List.of());
        }
        Path originals = folder.resolve("original");
        Optional<PooledOrSharedWorktree> old =
                PooledOrSharedWorktree.in(originals).stream().findFirst();
        PooledOrSharedWorktree original =
                old.filter(found -> found.commit().equals(commit)).orElse(null);
        if (original == null) {
            PooledOrSharedWorktree made = old.isPresent()
                    ? update(old.get().moveTo(work(), old.get().commit()).orElseThrow())
                    : create(false);
            original = made.moveTo(originals, commit).orElseThrow();
        }
        return run("copy-pooled", tree, List.of(Mount.readOnly(original.workspace(), ORIGINAL)));
    }

    PooledOrSharedWorktree update(PooledOrSharedWorktree tree) throws IOException {
        return run("update-pooled", tree, List.of());
    }

    private PooledOrSharedWorktree run(String action, PooledOrSharedWorktree tree, List<Mount> others)
            throws IOException {
        Path tmp = tree.folder().resolve("tmp");
        FileTrees.delete(tree.out());
        List<Mount> all = new ArrayList<>(mounts);
        all.addAll(others);
        all.add(Mount.readOnly(template, SandboxPaths.TEMPLATE));
        all.add(Mount.writable(FileTrees.createPrivate(tree.workspace()), SandboxPaths.WORKSPACE));
        all.add(Mount.writable(FileTrees.createPrivate(tree.git()), SandboxPaths.GIT));
        all.add(Mount.writable(tree.git(), SandboxPaths.WORKSPACE.resolve(".git")));
        all.add(Mount.writable(FileTrees.createPrivate(tree.out()), SandboxPaths.OUT));
        all.add(Mount.writable(FileTrees.createPrivate(tmp), SandboxPaths.TMP));
        Map<String, String> variables = new TreeMap<>();
        variables.putAll(new CommitAuthor("Coppice", "coppice@localhost").gitVariables());
        variables.putAll(Map.of(
                "HOME", SandboxPaths.TMP.toString(), "BRANCH", "unborn", "FROM", tree.commit(), "START", commit));
        List<String> arguments = new ArrayList<>(List.of("-c", "exec env \"$@\"", "pool"));
        variables.forEach((name, value) -> arguments.add(name + "=" + value));
        arguments.addAll(List.of(
                machine.bash().toString(), GitScriptLocator.forAction(action).toString(), action));
        HostCommand.Result<String> result = new UnsupervisedSandbox(machine).runBash(all, arguments, LIMIT);
        if (!result.succeeded()) {
            throw new IOException(action + ": " + result.errors());
        }
        FileTrees.delete(tmp);
        return tree;
    }
}
