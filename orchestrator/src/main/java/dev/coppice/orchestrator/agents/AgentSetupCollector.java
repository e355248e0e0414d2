package dev.coppice.orchestrator.agents;

import dev.coppice.orchestrator.config.settings.AgentSetupDescriptor;
import dev.coppice.orchestrator.text.TextFiles;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.process.ProgramFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out what a sandbox gets of the user's set-up of an agent, by that agent's own rules. Blocks. */
public final class AgentSetupCollector {
    private static final int MOST_INCLUDED = 1000;

    private final AgentStartupSettings settings;
    private final AgentSetupDescriptor rules;
    private final ConfiguredSandboxAccess grants;
    private final CollectedAgentSetup setup = CollectedAgentSetup.empty();
    private final ReferencedFileCollector host;

    private AgentSetupCollector(AgentStartupSettings settings, ConfiguredSandboxAccess grants) {
        this.settings = settings;
        this.grants = grants;
        rules = settings.rules();
        host = new ReferencedFileCollector(settings, grants, setup);
    }

    /** Refuses if the agent would run unguarded, or against a rule of its administrator's. */
    public static CollectedAgentSetup carry(
            AgentStartupSettings settings,
            ConfiguredSandboxAccess grants,
            ChosenAgentAndModel choice,
            @Nullable ResolvedAccount account) {
        AgentSetupCollector carrier = new AgentSetupCollector(settings, grants);
        if (account != null) {
            account.listed()
                    .env()
                    .forEach((name, template) -> settings.fill(template)
                            .ifPresent(value -> carrier.setup.accountEnv().put(name, value)));
        }
        if (!carrier.rules.folder().isEmpty()) {
            carrier.hideSecrets();
            carrier.carryFolders();
            carrier.passVariables();
            new AgentSettingsRewriter(settings, grants, carrier.setup, carrier.host).carry(choice, account);
            carrier.carryLinkedFiles();
            AgentSetupSecretFilter.hideFiles(settings, grants, carrier.setup);
            carrier.nameTheRest();
        }
        return carrier.setup;
    }

    /** A newer version of the agent may read what this one does not know of. */
    private void nameTheRest() {
        List<String> rest = FileTrees.children(settings.folder()).stream()
                .filter(entry -> !host.isInside(entry)
                        && !setup.hidden().contains(entry)
                        && !setup.settings().containsKey(entry))
                .map(entry -> String.valueOf(entry.getFileName()))
                .sorted()
                .toList();
        if (!rest.isEmpty()) {
            setup.leaveOutQuietly(
                    "the rest of " + settings.shown(settings.folder()) + " (" + String.join(", ", rest) + ")",
                    "these are taken for its own records; to carry one, list it under agents." + settings.name()
                            + ".home.copy");
        }
    }

    private void hideSecrets() {
        rules.secrets().forEach(pattern -> setup.hidden().addAll(settings.paths(pattern)));
        // A key helper runs outside, and may hold the key itself.
        for (ResolvedAccount account : AvailableAccounts.of(settings, null).all()) {
            if (account.credential() instanceof CredentialSource.Source key
                    && key.source().command() != null) {
                List<String> words = FilesNamedByCommand.words(key.source().command());
                Stream.concat(
                                host.needs(words, null).files().stream(),
                                words.stream()
                                        .limit(1)
                                        .flatMap(program -> ProgramFinder.find(program, grants.path()).stream())
                                        // Not a tool that others need too, such as a version manager's.
                                        .filter(program -> program.startsWith(settings.home())
                                                && OptionalHostFiles.realPath(program)
                                                        .flatMap(ProgramFinder::nodeModulesAround)
                                                        .isEmpty()
                                                && !program.resolveSibling("").endsWith("shims")))
                        .filter(file -> !TextFiles.readOrEmpty(file).isEmpty())
                        .forEach(setup.hidden()::add);
            }
        }
    }

    private void carryFolders() {
        setup.folders().add(settings.namedFolder());
        for (String pattern : rules.carry()) {
            for (Path path : settings.paths(pattern)) {
                host.carry(path);
                setup.names().add(settings.shown(path));
            }
        }
        rules.instructions().stream()
                .filter(pattern -> !AgentStartupSettings.isInCheckout(pattern))
                .flatMap(pattern -> settings.paths(pattern).stream())
                .forEach(file -> {
                    host.carryInstructions(file);
                    setup.names().add(settings.shown(file));
                });
        settings.checkout()
                .root()
                .ifPresent(root -> rules.unheeded().stream()
                        .filter(path -> Files.exists(root.resolve(path)))
                        .forEach(path -> setup.leaveOut(
                                "the repository's " + path, "it does not read that when it runs unattended")));
        List<String> untracked = settings.checkout()
                .untracked(rules.project().stream()
                        .flatMap(name -> settings.checkout().atEveryLevel(name).stream())
                        .toList());
        if (untracked.size() > MOST_INCLUDED) {
            setup.leaveOut(
                    "its untracked files in the checkout", "there are more than " + MOST_INCLUDED + "; commit them");
        } else {
            setup.included().addAll(untracked);
            untracked.stream()
                    .map(path -> path.replaceFirst("^([^/]+/[^/]+)/.*", "$1"))
                    .forEach(setup.names()::add);
        }
        rules.instructions().stream()
                .filter(AgentStartupSettings::isInCheckout)
                .flatMap(name -> settings.checkout().atEveryLevel(name).stream())
                .forEach(this::carryProjectImports);
    }

    /** An untracked link comes along as a link, and so needs what it leads to. */
    private void carryLinkedFiles() {
        settings.checkout().root().ifPresent(root -> {
            for (String path : List.copyOf(setup.included())) {
                OptionalHostFiles.linkTarget(root.resolve(path)).ifPresent(target -> {
                    if (target.startsWith(root)) {
                        setup.included().addAll(settings.checkout().untrackedAt(target));
                    } else {
                        host.carry(target);
                    }
                });
            }
        });
    }

    private void carryProjectImports(String name) {
        Optional<Path> own = settings.checkout().untrackedFile(name);
        own.ifPresent(file -> host.carryImports(file, 0));
        settings.checkout().trackedFile(name).filter(file -> own.isEmpty()).stream()
                .flatMap(file -> host.imports(file).stream())
                .filter(file -> !host.isInside(file))
                .forEach(file -> setup.leaveOut(
                        settings.shown(file) + ", which the repository's " + name + " imports",
                        "a repository's file cannot bring it in; list it under sandbox.home.copy in config.yaml"));
    }

    private void passVariables() {
        for (String name : settings.variableNames()) {
            if (rules.steers(name) && !rules.withholds(name)) {
                setup.passIfHarmless(settings, name);
            }
        }
    }
}
