package dev.coppice.orchestrator.agents;

import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.spec.RemoteMcpOrHookEndpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a sandbox gets of the user's set-up of one agent. {@link AgentSetupCollector} and its helpers fill it.
 *
 * @param settings rewritten files, which hold no secret
 * @param included untracked files of the checkout
 * @param env the user's harmless variables; {@code accountEnv} has those that lead to the gateway
 * @param preflight lines of a script that runs inside before the agent, and must pass
 * @param servers remote MCP servers with their secrets, for the gateway
 * @param names what was carried, for the user
 */
public record CollectedAgentSetup(
        Set<Path> copy,
        Set<Path> readOnly,
        Set<Path> hidden,
        Set<Path> programs,
        Set<Path> folders,
        Map<Path, String> settings,
        Set<String> included,
        Map<String, String> env,
        Map<String, String> accountEnv,
        List<String> arguments,
        Set<String> preflight,
        Map<String, RemoteMcpOrHookEndpoint> servers,
        Set<String> names,
        Set<OmittedSetupPart> leftOut) {
    public static CollectedAgentSetup empty() {
        return new CollectedAgentSetup(
                new TreeSet<>(),
                new TreeSet<>(),
                new TreeSet<>(),
                new TreeSet<>(),
                new TreeSet<>(),
                new TreeMap<>(),
                new TreeSet<>(),
                new TreeMap<>(),
                new TreeMap<>(),
                new ArrayList<>(),
                new LinkedHashSet<>(),
                new TreeMap<>(),
                new LinkedHashSet<>(),
                new LinkedHashSet<>());
    }

    /** Passes the user's variable in, unless it is unset or holds a secret. */
    void passIfHarmless(AgentStartupSettings user, String name) {
        user.variable(name)
                .filter(value -> !SecretClassifier.looksSecret(name, value))
                .ifPresent(value -> env.put(name, value));
    }

    void leaveOut(String what, String why) {
        leftOut.add(new OmittedSetupPart(what, why, true));
    }

    /** For what makes no difference to an agent that works unattended. */
    void leaveOutQuietly(String what, String why) {
        leftOut.add(new OmittedSetupPart(what, why, false));
    }

    public List<String> warnings(String agent) {
        return leftOut.stream()
                .filter(OmittedSetupPart::matters)
                .map(part -> part.sentence(agent))
                .toList();
    }

    /** Null if there is nothing to run. */
    public @Nullable String preflightScript() throws IOException {
        return preflight.stream().allMatch(line -> line.startsWith("mkdir "))
                ? null
                : BundledFiles.text(CollectedAgentSetup.class, "preflight.sh") + String.join("\n", preflight) + "\n";
    }

    @Override
    public String toString() {
        return "CollectedAgentSetup" + names;
    }

    public Map<String, String> settingsByName() {
        return settings.entrySet().stream()
                .collect(Collectors.toMap(file -> file.getKey().toString(), Map.Entry::getValue));
    }
}
