package dev.coppice.worker.run;

import dev.coppice.worker.agent.Invocation;
import dev.coppice.worker.home.HomeState;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.NetworkSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a turn's sandboxes are made of. It is worked out once and journalled, so that a turn that is adopted goes on
 * in the same surroundings.
 *
 * @param gitMounts for the sandbox that runs {@code workspace.sh}
 * @param userMounts for setup, the agent and the check
 * @param env of those three, without secrets
 * @param port where the gateway and proxy listen inside
 */
record Stage(
        Path kit,
        String hostname,
        Path home,
        List<Mount> gitMounts,
        List<Mount> userMounts,
        Map<String, String> env,
        Invocation agent,
        int port,
        String placeholderKey,
        NetworkSpec network,
        HomeState homeBefore) {

    Path seccompFilter() {
        return kit.resolve(StageBuilder.SECCOMP_FILTER);
    }

    static Set<Path> mountPointsIn(Path home, List<Mount> mounts) {
        return mounts.stream()
                .map(Mount::target)
                .filter(target -> target.startsWith(home))
                .map(home::relativize)
                .collect(Collectors.toSet());
    }
}
