package dev.coppice.worker.packages;

import java.nio.file.Path;
import java.util.Map;

/**
 * What a sandbox needs so that its tools find the user's registries and the proxy. None of it holds a credential.
 *
 * @param files by path relative to the private home
 * @param replacements new contents for files of the host's JDKs, by real path, to be mounted read-only over those
 *     that the sandbox shows. A bare {@code java} has no other way to learn of a proxy without printing a banner.
 */
public record SandboxPackageConfig(
        Map<String, String> env, Map<String, String> files, Map<Path, String> replacements) {}
