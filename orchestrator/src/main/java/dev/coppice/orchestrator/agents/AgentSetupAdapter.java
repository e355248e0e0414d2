package dev.coppice.orchestrator.agents;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.config.settings.AgentSetupDescriptor;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.output.TerminalText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is particular to one CLI's way of finding its set-up, beyond the data in its {@link AgentSetupDescriptor}. */
interface AgentSetupAdapter {
    /**
     * A set-up on its way into the sandbox.
     *
     * @param files copies, which may be changed
     * @param ownHooks further files of the user's with hooks, which are not rewritten
     * @param merged the file that gets Coppice's own settings
     */
    record Carrying(
            AgentStartupSettings settings,
            CollectedAgentSetup setup,
            ReferencedFileCollector host,
            List<AgentSettingsFile> files,
            List<AgentSettingsFile> ownHooks,
            ObjectNode merged,
            ChosenAgentAndModel choice,
            @Nullable ResolvedAccount account) {
        /** Refuses if a repository's file names another provider, and the user has named none, so that the vendor's would be used in its place. */
        void requireOwnProvider(AgentSettingsFile file, String setting, String value) {
            if (account != null
                    && settings.agent().upstream() == null
                    && settings.agent().account() == null
                    && account.listed().when().isEmpty()
                    && account.upstream().equals(account.listed().upstream())
                    && account.upstream().getScheme().equals("https")
                    && !(value + "/").startsWith(account.upstream() + "/")) {
                throw Refusal.badInput(settings.shown(file.path()) + " chooses another provider with "
                        + TerminalText.line(setting, 60) + ", which a repository may not do, and " + settings.name()
                        + " would use " + account.upstream()
                        + "; set that in your own settings or shell, or confirm this account with `agents: {"
                        + settings.name() + ": {account: " + account.name() + "}}` in config.yaml");
            }
        }
    }

    static AgentSetupAdapter of(AgentSetupDescriptor.@Nullable Reader name) {
        return name == null
                ? new AgentSetupAdapter() {}
                : switch (name) {
                    case CLAUDE -> new ClaudeSetupAdapter();
                    case CODEX -> new CodexSetupAdapter();
                    case GEMINI -> new GeminiSetupAdapter();
                    case OPENCODE -> new OpencodeSetupAdapter();
                };
    }

    /** Changes the list of files to what the CLI would heed. No setting can be looked up yet. */
    default void adjust(AgentStartupSettings settings, List<AgentSettingsFile> files) {}

    /** Where variables come from, the strongest first. */
    default List<String> variableSources(AgentStartupSettings settings) {
        return settings.rules().variablesFrom();
    }

    default boolean takesFromEnvFile(AgentStartupSettings settings, Path file, String variable) {
        return true;
    }

    /** Adds the providers that the user's settings define. */
    default AvailableAccounts accounts(
            AgentStartupSettings settings, AvailableAccounts listed, @Nullable String model) {
        return listed;
    }

    /** The folders of the plugins that are in use. */
    default List<Path> plugins(AgentStartupSettings settings) {
        return settings.rules().plugins().stream()
                .flatMap(pattern -> settings.paths(pattern).stream())
                .filter(Files::isDirectory)
                .toList();
    }

    /** Whether the file goes into the merged one, since the CLI will not or must not read it inside. */
    default boolean merges(AgentSettingsFile file) {
        return false;
    }

    default void beforeRewriting(Carrying carrying) {}

    default void afterRewriting(Carrying carrying) {}

    /** Called once the merged file has the user's settings and Coppice's. */
    default void finish(Carrying carrying) {}
}
