package dev.coppice.orchestrator.forge.client;

import dev.coppice.orchestrator.config.settings.ForgeSettings;
import java.net.URI;
import java.nio.file.Path;

/**
 * A repository's forge, which has just answered.
 *
 * @param key names the project in what is stored
 * @param source the path of the project that takes the pushes
 * @param configured whether config.yaml lists it, so that it is polled
 * @param site its address as the settings or the remote give it
 */
public record ConnectedForgeProject(
        Forge forge,
        Forge.Project project,
        String key,
        String source,
        ForgeSettings settings,
        boolean configured,
        URI site,
        Path repo,
        PullRequestRemotes remotes,
        RemoteGit git,
        PostSanitizer text) {}
