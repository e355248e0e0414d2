package dev.coppice.worker.machine;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.sandbox.Seccomp;
import dev.coppice.worker.spec.AmountFormat;
import dev.coppice.worker.spec.SandboxProblem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a machine offers sandboxes, beyond whether one starts. */
public final class MachineFeatures {
    private static final long LOW_DISK = 2L << 30;

    private final SandboxHostPrograms machine;
    private final Path hostGit;
    private final Path attempts;

    /** {@code fix} is set for a warning. */
    public record Note(String name, String detail, @Nullable String fix) {}

    public MachineFeatures(Map<String, String> environment, Path attempts) throws SandboxUnavailable {
        this.machine = SandboxHostPrograms.find(environment);
        this.hostGit =
                ProgramFinder.find("git", ProgramFinder.searchPath(environment)).orElse(machine.git());
        this.attempts = attempts;
    }

    public List<Note> notes(boolean sandboxStarts) throws IOException {
        FileTrees.createPrivate(attempts);
        List<Note> notes = new ArrayList<>(List.of(bubblewrap(), git()));
        if (sandboxStarts) {
            notes.add(overlays());
        }
        notes.addAll(List.of(seccomp(System.getProperty("os.arch")), limits(), disk()));
        return notes;
    }

    private Note bubblewrap() {
        ProgramVersion version = ProgramVersion.of(machine.bubblewrap());
        String detail = version + " at " + machine.bubblewrap();
        if (!version.isBefore("0.12") && !version.numbers().isEmpty()) {
            return new Note("bubblewrap", detail, null);
        }
        return new Note(
                "bubblewrap",
                detail + "; before 0.12.0, a link at a mount point can make it create files outside the sandbox"
                        + " (CVE-2026-87766), unless your distribution has backported the fix",
                "install your distribution's security updates, and look for that CVE in the package's changelog;"
                        + " meanwhile Coppice clears such links before each start");
    }

    private Note git() {
        String inside = hostGit.equals(machine.git())
                ? ""
                : "; in the sandbox, " + ProgramVersion.of(machine.git()) + " at " + machine.git();
        return new Note(
                "git",
                ProgramVersion.of(hostGit) + " at " + hostGit + inside,
                MinimumVersions.gitProblem(hostGit).map(SandboxProblem::line).orElse(null));
    }

    private Note overlays() throws IOException {
        return new SandboxProbe(machine).canOverlayIn(attempts)
                ? new Note("overlays", "work, so package caches are copy-on-write", null)
                : new Note(
                        "overlays",
                        "do not work, so each attempt starts with empty package caches",
                        "use bubblewrap 0.11 and Linux 5.11 or later, with the data folder on a local disk");
    }

    private static Note seccomp(String architecture) {
        return Seccomp.covers(architecture)
                ? new Note("seccomp", "the filter covers " + architecture, null)
                : new Note(
                        "seccomp",
                        "there is no filter for " + architecture + ", so every system call is allowed",
                        "use an amd64 or aarch64 machine, or a VM");
    }

    private Note limits() {
        return new Note(
                "limits",
                machine.cgroups()
                        .map(parent -> "held by cgroups under " + parent + ", and by the watchdog")
                        .orElse("held by the watchdog while the server runs, as no version 2 cgroup is delegated"),
                null);
    }

    private Note disk() {
        long free = attempts.toFile().getUsableSpace();
        return new Note(
                "disk",
                AmountFormat.size(free) + " free in " + attempts,
                free < LOW_DISK ? "free some space, or lower `keep` in config.yaml" : null);
    }
}
