package dev.coppice.orchestrator.config.settings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.coppice.orchestrator.config.rule.Range;
import dev.coppice.orchestrator.config.secret.SecretSource;
import dev.coppice.orchestrator.config.value.ByteSize;
import dev.coppice.orchestrator.config.value.ValueRules;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.egress.AllowedHostRule;
import dev.coppice.worker.image.RootfsImageLoader;
import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.ResourceLimits;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sandbox settings: a profile's file, or {@code sandbox:} in config.yaml. */
public record Profile(
        @JsonPropertyDescription("A line about the profile.") @Nullable
        String description,

        @JsonPropertyDescription("The profile that this one builds on.") @JsonProperty("extends") @Nullable
        String parent,

        @JsonPropertyDescription("What the sandbox may reach.") @Nullable
        NetworkMode network,

        @JsonPropertyDescription("Hosts to admit, as HOST or HOST:PORT.")
        List<String> allow,

        @JsonPropertyDescription("What the private home gets from yours.") @Nullable
        HomeSettings home,

        @JsonPropertyDescription("Paths to show read-only at their own place.")
        List<String> mounts,

        @JsonPropertyDescription("Variables. Not for secrets.")
        Map<String, String> env,

        @JsonPropertyDescription("Variables whose values are secret.")
        Map<String, SecretSource> secrets,

        @JsonPropertyDescription("Patterns of ignored files to copy into the worktree.")
        List<String> include,

        @JsonPropertyDescription("Whether the repository's .worktreeinclude may add to include.") @Nullable
        Boolean worktreeInclude,

        @JsonPropertyDescription("Patterns of further refs to show in the sandbox.")
        List<String> refs,

        @JsonPropertyDescription("Limits of one attempt.") @Nullable
        Caps limits,

        @JsonPropertyDescription("An image in place of the host's programs.") @Nullable
        String rootfs) {

    public Profile {
        allow.forEach(AllowedHostRule::parse);
        ValueRules.variables(env.keySet());
        ValueRules.values(env.values());
        ValueRules.variables(secrets.keySet());
        ValueRules.values(mounts);
        ValueRules.values(include);
        ValueRules.values(refs);
    }

    /** Limits, of which any may be left to the profile below. */
    public record Caps(
            @JsonPropertyDescription("All processes in the sandbox.") @Range(min = 8, max = 1_000_000) @Nullable
            Integer processes,

            @JsonPropertyDescription("Their memory.") @Nullable
            ByteSize memory,

            @JsonPropertyDescription("What the attempt may write.") @Nullable
            ByteSize disk,

            @JsonPropertyDescription("One phase's output.") @Nullable
            ByteSize log) {

        Caps with(@Nullable Caps over) {
            return over == null
                    ? this
                    : new Caps(
                            either(over.processes, processes),
                            either(over.memory, memory),
                            either(over.disk, disk),
                            either(over.log, log));
        }
    }

    /** Lists and maps add up, and single values are replaced. */
    Profile with(Profile over) {
        return new Profile(
                over.description,
                null,
                either(over.network, network),
                both(allow, over.allow),
                homeSettings().plus(over.home),
                both(mounts, over.mounts),
                both(env, over.env),
                both(secrets, over.secrets),
                both(include, over.include),
                either(over.worktreeInclude, worktreeInclude),
                both(refs, over.refs),
                limits == null ? over.limits : limits.with(over.limits),
                either(over.rootfs, rootfs));
    }

    /** Refuses a rootfs that cannot serve. Blocks. */
    public void checkRootfs(Path userHome) {
        Optional.ofNullable(rootfs)
                .flatMap(path -> RootfsImageLoader.fault(HomeSettings.resolve(userHome, path), userHome))
                .ifPresent(fault -> {
                    throw Refusal.badInput(fault);
                });
    }

    public HomeSettings homeSettings() {
        return requireNonNullElse(home, HomeSettings.NONE);
    }

    /** The paths that it shows in place, as against those that it copies. */
    public Stream<String> mountedPaths() {
        return Stream.of(mounts, homeSettings().readOnly(), homeSettings().copyOnWrite())
                .flatMap(List::stream);
    }

    /** For a profile that builds on the default one, which sets them all. */
    public ResourceLimits allLimits() {
        Caps caps = requireNonNull(limits);
        return new ResourceLimits(
                requireNonNull(caps.processes()),
                requireNonNull(caps.memory()).bytes(),
                requireNonNull(caps.disk()).bytes(),
                requireNonNull(caps.log()).bytes());
    }

    static <T> @Nullable T either(@Nullable T first, @Nullable T second) {
        return first == null ? second : first;
    }

    static List<String> both(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }

    static <T> Map<String, T> both(Map<String, T> first, Map<String, T> second) {
        Map<String, T> both = new TreeMap<>(first);
        both.putAll(second);
        return both;
    }
}
