package dev.coppice.worker.machine;

import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.SandboxProblem;
import java.nio.file.Files;
import java.nio.file.Path;

/** Explains bubblewrap's errors, which rarely name their cause. */
public final class BubblewrapErrorExplainer {
    private BubblewrapErrorExplainer() {}

    public static SandboxProblem of(String errors, Path bubblewrap) {
        String said = " (" + TerminalText.line(errors, 300) + ")";
        if (errors.contains("RTM_NEWADDR") || errors.contains("RTM_NEWLINK") || errors.contains("setting up uid map")) {
            return new SandboxProblem(
                    "the sandbox cannot start: AppArmor keeps bubblewrap from using user namespaces, as on Ubuntu 24.04"
                            + said,
                    "allow it with a profile: echo 'abi <abi/4.0>, profile coppice-bwrap " + bubblewrap
                            + " flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/coppice-bwrap"
                            + " && sudo apparmor_parser -r /etc/apparmor.d/coppice-bwrap");
        }
        if (errors.contains("mount proc") || errors.contains("pivot_root") || errors.contains("make / slave")) {
            return inContainer(said);
        }
        if (errors.contains("namespace")) {
            // A container's filter answers EPERM, so ENOSPC is the kernel's own limit.
            return !errors.contains("ENOSPC")
                            && (Files.exists(Path.of("/.dockerenv")) || Files.exists(Path.of("/run/.containerenv")))
                    ? inContainer(said)
                    : new SandboxProblem(
                            "the sandbox cannot start: user namespaces are turned off" + said,
                            "run: sudo sysctl user.max_user_namespaces=15000 (on Debian also kernel.unprivileged_userns_clone=1)");
        }
        if (errors.contains("Unknown option")) {
            return new SandboxProblem(
                    "the sandbox cannot start: bubblewrap is too old" + said,
                    "install bubblewrap " + MinimumVersions.BUBBLEWRAP + " or later");
        }
        return new SandboxProblem(
                "the sandbox cannot start: bubblewrap failed" + said,
                "check that `bwrap --unshare-all --ro-bind / / true` works, and that every listed mount exists");
    }

    private static SandboxProblem inContainer(String said) {
        return new SandboxProblem(
                "the sandbox cannot start: this looks like a container that forbids user namespaces or mounts" + said,
                "run Coppice on the host or in a VM, or start the container with --security-opt seccomp=unconfined"
                        + " --security-opt apparmor=unconfined --security-opt systempaths=unconfined");
    }
}
