package dev.coppice.worker.spec;

import java.nio.file.Path;
import java.util.List;

/**
 * Which attempts may share what setup made.
 *
 * @param listed the host's paths that the profile gives to the sandbox
 */
public record SetupCacheSharingKey(String profile, List<Path> listed) {}
