package dev.coppice.worker.layout;

import dev.coppice.worker.agent.AgentInvocation;
import dev.coppice.worker.egress.Egress;
import dev.coppice.worker.git.template.TemplateDescription;
import dev.coppice.worker.home.HomeListing;
import dev.coppice.worker.image.SandboxRootSystem;
import dev.coppice.worker.packages.UserRegistrySettings;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.NetworkSpec;
import dev.coppice.worker.spec.Registry;
import dev.coppice.worker.spec.RegistryAccess;
import dev.coppice.worker.spec.Secrets;
import dev.coppice.worker.spec.TurnSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The mounts, variables and programs of a turn's sandboxes. It is built once and journalled, so that a restarted server
 * continues the turn with the same layout.
 *
 * @param worktree where the user's commands see it
 * @param gitMounts for the sandbox that runs git
 * @param system the mounts, programs and variables, but for secrets, of setup, the agent and the check
 * @param port where the gateway and proxy listen inside
 * @param registries each as {@code HOST:PORT}
 * @param certificates the folder of {@link RegistryCertificates}, if a registry speaks TLS
 */
public record SandboxLayout(
        Path turnFiles,
        String hostname,
        Path home,
        Path worktree,
        TemplateDescription template,
        List<Mount> gitMounts,
        SandboxRootSystem system,
        AgentInvocation agent,
        int port,
        String placeholderKey,
        NetworkSpec network,
        List<String> registries,
        @Nullable Path certificates,
        HomeListing homeBefore) {

    List<Mount> userMounts() {
        return system.mounts();
    }

    public Egress.Options egress(TurnSpec spec, Secrets secrets, Path ledger) {
        List<Registry> known = registries.isEmpty()
                ? List.of()
                : UserRegistrySettings.read(spec.sandbox().home().path(), secrets.userEnvironment())
                        .registries();
        return new Egress.Options(
                network,
                spec.agent().gateway(),
                secrets.modelKeys(),
                secrets.servers(),
                new RegistryAccess(known, certificates),
                placeholderKey,
                secrets.userEnvironment(),
                ledger);
    }

    Path seccompFilter() {
        return turnFiles.resolve(SandboxLayoutBuilder.SECCOMP_FILTER);
    }

    static Set<Path> mountPointsIn(Path home, List<Mount> mounts) {
        return mounts.stream()
                .map(Mount::target)
                .filter(target -> target.startsWith(home))
                .map(home::relativize)
                .collect(Collectors.toSet());
    }
}
