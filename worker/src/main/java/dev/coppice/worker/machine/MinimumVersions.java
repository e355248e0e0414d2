package dev.coppice.worker.machine;

import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.SandboxProblem;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** The oldest git and bubblewrap that work. The .deb and docs/install.md state the same. */
public final class MinimumVersions {
    /** For {@code merge-tree --write-tree}, with which every comparison and landing merges. */
    public static final String GIT = "2.38";

    public static final String BUBBLEWRAP = "0.6";

    private MinimumVersions() {}

    /** Of the git that runs on the host in this environment. Blocks. */
    public static Optional<SandboxProblem> gitProblem(Map<String, String> environment) {
        return ProgramFinder.find("git", ProgramFinder.searchPath(environment)).flatMap(MinimumVersions::gitProblem);
    }

    static Optional<SandboxProblem> gitProblem(Path git) {
        return tooOld("git", git, GIT)
                .map(cause ->
                        new SandboxProblem(cause, LinuxDistribution.current().howToUpgradeGit()));
    }

    static Optional<SandboxProblem> bubblewrapProblem(Path bubblewrap) {
        return tooOld("bubblewrap", bubblewrap, BUBBLEWRAP)
                .map(cause -> new SandboxProblem(cause, LinuxDistribution.HOW_TO_UPGRADE));
    }

    private static Optional<String> tooOld(String name, Path program, String least) {
        ProgramVersion version = ProgramVersion.of(program);
        return version.isBefore(least)
                ? Optional.of("Coppice needs " + name + " " + least + " or later, and " + program + " is " + version)
                : Optional.empty();
    }
}
