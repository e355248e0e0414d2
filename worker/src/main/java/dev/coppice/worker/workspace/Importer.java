package dev.coppice.worker.workspace;

import dev.coppice.worker.output.Redactor;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Brings a snapshot into the user's repository. It is checked in quarantine first, so a bad one leaves no trace. */
public final class Importer {
    private static final long LARGEST_PACK = 2L << 30;
    private static final int MOST_NAMES = 100;

    private final SourceRepository source;
    private final RepositorySpec spec;

    public Importer(SourceRepository source, RepositorySpec spec) {
        this.source = source;
        this.spec = spec;
    }

    /** The snapshot is at fault, as against the user's repository. */
    public static final class Rejected extends IOException {
        Rejected(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    /**
     * Safe to repeat after a crash.
     *
     * @param scratch an empty folder
     * @return empty when the attempt has no branch and its files equal the base's
     */
    public Optional<Work> land(Snapshot snapshot, Path scratch, Map<String, String> secrets) throws IOException {
        String commit = snapshot.commit();
        if (commit.equals(spec.start()) && snapshot.aside().isEmpty()) {
            return spec.branchExists() ? Optional.of(measure(publish(commit), commit, List.of())) : Optional.empty();
        }
        HostGit quarantine = source.git().with("GIT_OBJECT_DIRECTORY", scratch.toString());
        Files.createDirectories(scratch.resolve("info"));
        Files.createDirectories(scratch.resolve("pack"));
        Path alternates = Files.writeString(
                SourceRepository.alternatesOf(scratch), source.objectFolders().get(0) + "\n");
        verify(quarantine, snapshot);
        boolean unchanged = !spec.branchExists()
                && quarantine.ask("diff-tree", "--quiet", spec.base(), commit).isPresent();
        if (unchanged && snapshot.aside().isEmpty()) {
            return Optional.empty();
        }
        Files.delete(alternates);
        List<String> leaked = secrets.isEmpty() ? List.of() : findSecrets(quarantine, secrets);
        // The .keep file holds off a concurrent gc until the branch refers to the objects.
        String kept = source.git().run(snapshot.pack(), HostCommand::text, "index-pack", "--stdin", "--keep=coppice");
        try {
            for (String aside : snapshot.aside()) {
                source.git().run("update-ref", asideRef(aside), aside);
            }
            return unchanged ? Optional.empty() : Optional.of(measure(publish(commit), commit, leaked));
        } finally {
            String name = kept.substring(kept.indexOf('\t') + 1).strip();
            Files.deleteIfExists(source.objectFolders().get(0).resolve("pack/pack-" + name + ".keep"));
        }
    }

    /** Keeps a commit that the attempt's branch does not reach. */
    public static String asideRef(String commit) {
        return "refs/coppice/aside/" + commit.substring(0, 12);
    }

    private void verify(HostGit quarantine, Snapshot snapshot) throws Rejected {
        try {
            quarantine.run(
                    snapshot.pack(),
                    HostCommand::text,
                    "index-pack",
                    "--strict",
                    "--stdin",
                    "--max-input-size=" + LARGEST_PACK);
            List<String> connected =
                    new ArrayList<>(List.of("rev-list", "--objects", "--quiet", "^" + spec.start(), snapshot.commit()));
            snapshot.aside().forEach(aside -> connected.add(aside + "^{commit}"));
            quarantine.run(connected.toArray(String[]::new));
            if (!quarantine.run("cat-file", "-t", snapshot.commit()).equals("commit")
                    || quarantine
                            .ask("merge-base", "--is-ancestor", spec.start(), snapshot.commit())
                            .isEmpty()) {
                throw new IOException("the result does not build on the base");
            }
        } catch (IOException e) {
            throw new Rejected(e);
        }
    }

    private static List<String> findSecrets(HostGit quarantine, Map<String, String> secrets) throws IOException {
        return quarantine.run(
                null,
                objects -> {
                    Redactor redactor = new Redactor(secrets);
                    for (byte[] chunk = objects.readNBytes(1 << 16);
                            chunk.length > 0;
                            chunk = objects.readNBytes(1 << 16)) {
                        redactor.accept(chunk);
                    }
                    return redactor.found();
                },
                "cat-file",
                "--batch-all-objects",
                "--batch",
                "--unordered");
    }

    /** Moves the attempt's branch only from the value that it had, and never under a checkout. Else takes a new name. */
    private String publish(String commit) throws IOException {
        List<String> checkedOut =
                source.git().run("worktree", "list", "--porcelain").lines().toList();
        for (int number = 1; number <= MOST_NAMES; number++) {
            String branch = number == 1 ? spec.branch() : spec.branch() + "-" + number;
            String ref = "refs/heads/" + branch;
            String current =
                    source.git().ask("rev-parse", "-q", "--verify", ref).orElse("");
            if (current.equals(commit)) {
                return branch;
            }
            boolean ours = number == 1 && spec.branchExists() && current.equals(spec.start());
            boolean free = current.isEmpty()
                    && source.git().run("for-each-ref", "--count=1", ref + "/").isEmpty();
            if ((ours || free) && !checkedOut.contains("branch " + ref)) {
                source.git()
                        .run(
                                "update-ref",
                                "--no-deref",
                                "-m",
                                "coppice: save the attempt's work",
                                ref,
                                commit,
                                current);
                return branch;
            }
        }
        throw new IOException("no free branch name like " + spec.branch() + "; delete some of them");
    }

    private Work measure(String branch, String commit, List<String> leaked) throws IOException {
        String summary = source.git().run("diff-tree", "-r", "-M", "--shortstat", spec.base(), commit);
        return new Work(
                branch,
                commit,
                (int) count(summary, "file"),
                count(summary, "insertion"),
                count(summary, "deletion"),
                leaked);
    }

    private static long count(String summary, String noun) {
        Matcher matcher = Pattern.compile("(\\d+) " + noun).matcher(summary);
        return matcher.find() ? Long.parseLong(matcher.group(1)) : 0;
    }
}
