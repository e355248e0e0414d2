package dev.coppice.orchestrator.submit;

import dev.coppice.orchestrator.config.settings.HomeSettings;
import dev.coppice.orchestrator.config.settings.Profile;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.worker.egress.AllowedHostRule;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.mounts.ReadableHostPaths;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Names the settings of a task that its sandbox would pass over in silence. Blocks. */
final class IgnoredSettingWarnings {
    private IgnoredSettingWarnings() {}

    static List<String> of(Profile profile, TaskOptions options, Path home) {
        ReadableHostPaths readable = new ReadableHostPaths(home, List.of());
        Stream<String> refused = profile.mountedPaths()
                .filter(path -> OptionalHostFiles.realPath(HomeSettings.resolve(home, path))
                        .filter(real -> !readable.mayShow(real))
                        .isPresent())
                .map(
                        path -> "'" + path
                                + "' is not mounted, as it would show too much or cover the sandbox's own folders; list the parts of it that you need");
        Stream<String> missing = profile.mounts().stream()
                .filter(path -> !Files.exists(HomeSettings.resolve(home, path)))
                .map(path -> "'" + path
                        + "' is not mounted, as it does not exist; a path under `mounts` starts from your home");
        Stream<String> ports =
                AllowedHostRule.loopbackPorts(Stream.concat(options.allow().stream(), profile.allow().stream())
                                .toList())
                        .stream()
                        .filter(port -> !options.project().services().isEmpty())
                        .map(port -> "localhost:" + port
                                + " is allowed, so it leads to this machine, and no service can use that port");
        return Stream.of(refused, missing, ports).flatMap(warnings -> warnings).toList();
    }
}
