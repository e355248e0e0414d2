package dev.coppice.worker.spec;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a sandbox holds besides the worktree.
 *
 * @param checkout the path of the user's checkout, where the worktree appears
 * @param userVariables the user's PATH and toolchain variables, such as JAVA_HOME
 * @param secrets names of the variables whose values come with {@link Secrets}
 * @param rootfs an unpacked image or a tarball, in place of the host's system folders
 */
public record SandboxSpec(
        Path checkout,
        HomeSpec home,
        Map<String, String> userVariables,
        Map<String, String> env,
        List<String> secrets,
        NetworkSpec network,
        ResourceLimits limits,
        @Nullable Path rootfs) {}
