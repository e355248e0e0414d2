package dev.coppice.orchestrator.agents;

import dev.coppice.orchestrator.config.settings.AgentDefinition;
import dev.coppice.orchestrator.config.settings.HomeSettings;
import dev.coppice.orchestrator.config.settings.Profile;
import dev.coppice.worker.spec.NetworkMode;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the user has given a sandbox in Coppice's own settings.
 *
 * @param secrets the variables that are passed in
 * @param paths what is copied or mounted
 * @param reaches whether the gateway may call a remote MCP server
 * @param path the PATH on which programs are sought
 */
public record ConfiguredSandboxAccess(Set<String> secrets, List<Path> paths, Predicate<URI> reaches, String path) {
    public static ConfiguredSandboxAccess of(
            AgentDefinition agent, Profile profile, NetworkMode network, List<String> allow, Path home, String path) {
        HomeSettings parts = profile.homeSettings().plus(agent.home());
        return new ConfiguredSandboxAccess(
                Stream.of(profile.secrets(), agent.secrets())
                        .flatMap(secrets -> secrets.keySet().stream())
                        .collect(Collectors.toSet()),
                Stream.of(parts.copy(), parts.readOnly(), parts.copyOnWrite(), profile.mounts())
                        .flatMap(List::stream)
                        .map(part -> HomeSettings.resolve(home, part))
                        .toList(),
                url -> network != NetworkMode.NONE
                        || allow.contains(url.getAuthority())
                        || (url.getPort() < 0 && allow.contains(url.getHost()))
                        || allow.contains(url.getAuthority().replace("127.0.0.1", "localhost")),
                path);
    }

    boolean shows(Path file) {
        return paths.stream().anyMatch(file::startsWith);
    }
}
