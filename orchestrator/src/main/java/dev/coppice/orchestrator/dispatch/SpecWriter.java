package dev.coppice.orchestrator.dispatch;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.Folders;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.config.Account;
import dev.coppice.orchestrator.config.AgentDefinition;
import dev.coppice.orchestrator.config.Config;
import dev.coppice.orchestrator.config.HomeSettings;
import dev.coppice.orchestrator.config.Profile;
import dev.coppice.orchestrator.config.Settings;
import dev.coppice.orchestrator.keys.Grant;
import dev.coppice.orchestrator.keys.Keyring;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Instruction;
import dev.coppice.orchestrator.task.Names;
import dev.coppice.orchestrator.task.Options;
import dev.coppice.orchestrator.task.Source;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.agent.Invocation;
import dev.coppice.worker.spec.AgentSpec;
import dev.coppice.worker.spec.AttemptSpec;
import dev.coppice.worker.spec.Budget;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.GatewaySpec;
import dev.coppice.worker.spec.HomeSpec;
import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.NetworkSpec;
import dev.coppice.worker.spec.Price;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.SandboxSpec;
import dev.coppice.worker.spec.SetupSharing;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.Work;
import dev.coppice.worker.workspace.HostGit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a claimed attempt and today's settings into the worker's spec. Blocks. */
final class SpecWriter {
    private final Folders folders;
    private final Config config;
    private final Keyring keyring;
    private final Task task;
    private final Attempt attempt;
    private final AgentDefinition agent;
    private final Profile profile;

    SpecWriter(Settings settings, Keyring keyring, Task task, Attempt attempt) {
        this.folders = settings.folders();
        this.config = settings.current();
        this.keyring = keyring;
        this.task = task;
        this.attempt = attempt;
        this.agent = config.definition(attempt.contender().agent());
        this.profile = settings.profiles(config).resolve(task.options().profile());
    }

    /** A turn that has begun keeps its account, so that one provider's key never goes to another's upstream. */
    Grant grant(Optional<AttemptSpec> begun) {
        Map<String, Account> accounts = agent.accountsFor(attempt.contender().model());
        if (begun.isEmpty() && accounts.isEmpty() && agent.usesGateway()) {
            throw Refusal.badInput(
                    "the agent no longer has an account for its model; add one to config.yaml, then retry");
        }
        begun.map(spec -> spec.agent().gateway())
                .map(GatewaySpec::account)
                .ifPresent(name -> accounts.keySet().retainAll(List.of(name)));
        return keyring.purseOf(task.id()).grantNow(attempt.contender().agent(), agent, accounts, profile);
    }

    /** {@code kept} if the worktree and home of the last turn are still there. */
    AttemptSpec write(Grant grant, boolean kept) throws IOException {
        Options options = task.options();
        Instruction instruction = attempt.instruction();
        Findings findings = attempt.findings();
        // An agent that never got an answer may not have saved its conversation.
        String session =
                kept && !agent.resumeArgs().isEmpty() && findings.spent().tokens() != null ? findings.session() : null;
        Budget budget = new Budget(
                options.budget(),
                options.budget().minus(instruction.timeUsed()),
                config.grace(),
                options.stall(),
                options.maxCostUsd() == null ? null : options.maxCostUsd() + instruction.costBefore());
        return new AttemptSpec(
                attempt.id().toString(),
                instruction.turn(),
                Prompts.of(task, attempt, agent, session != null),
                options.setup(),
                config.cacheSetup()
                        ? new SetupSharing(
                                options.profile(),
                                task.source().after() == null
                                        && findings.work() == null
                                        && task.baseOf(attempt)
                                                .equals(task.source().base()))
                        : null,
                // An experiment is checked in another sandbox. Its own check serves only repairs.
                task.experiment(attempt).isPresent() && options.repair() == 0 ? null : options.check(),
                instruction.planOnly(),
                repository(),
                agentSpec(session, grant.chosen()),
                sandbox(grant),
                budget,
                findings.spent());
    }

    /** A later turn builds on the branch as it is now, with whatever the user has committed there. */
    private RepositorySpec repository() throws IOException {
        Source source = task.source();
        Work work = attempt.findings().work();
        HostGit git = HostGit.in(source.repo(), keyring.environment());
        Optional<String> tip =
                work == null ? Optional.empty() : git.ask("rev-parse", "-q", "--verify", "refs/heads/" + work.branch());
        String start = tip.orElse(work == null ? task.baseOf(attempt) : work.commit());
        if (work != null || source.after() != null) {
            git.pin(start);
        }
        String message = task.title() + "\n\nSaved by Coppice from attempt " + attempt.id() + " ("
                + attempt.contender().agent() + ").";
        return new RepositorySpec(
                source.repo(),
                task.baseOf(attempt),
                source.branch(),
                start,
                work == null ? Names.branch(attempt.id(), task.title()) : work.branch(),
                work != null,
                message,
                config.author(),
                task.options().include());
    }

    private AgentSpec agentSpec(@Nullable String session, Optional<Grant.Chosen> chosen) {
        Optional<Account> account = chosen.map(Grant.Chosen::account);
        String model = Optional.ofNullable(attempt.contender().model())
                .or(() -> account.map(Account::model))
                .orElse(null);
        Map<String, String> values = Map.of(
                "model",
                requireNonNullElse(model, ""),
                "account",
                chosen.map(Grant.Chosen::name).orElse(""),
                "path",
                account.map(Account::path).orElse(""));
        Map<String, String> env = Invocation.fill(account.map(Account::env).orElse(Map.of()), values);
        env.putAll(Invocation.fill(agent.env(), values));
        env.putAll(Prompts.variables(task, attempt));
        CheckResult check = attempt.findings().check();
        if (attempt.instruction().kind() == Instruction.Kind.REPAIR && check != null && agent.script()) {
            env.put("COPPICE_CHECK_OUTPUT", check.output());
        }
        return new AgentSpec(
                requireNonNullElse(
                        attempt.contender().label(), attempt.contender().agent()),
                agent.commandLine(folders.home(), model, session),
                requireNonNullElse(agent.format(), StreamFormat.TEXT),
                env,
                Invocation.fill(agent.files(), values),
                agent.state(),
                chosen.map(one -> new GatewaySpec(one.account().upstream(), prices(model), one.name()))
                        .orElse(null),
                agent.limitPattern());
    }

    /** Under a cost limit no request may go uncounted, so other models count at the named one's price. */
    private Map<String, Price> prices(@Nullable String model) {
        Map<String, Price> prices = new TreeMap<>();
        config.prices().forEach((name, rates) -> prices.put(name, rates.price()));
        if (task.options().maxCostUsd() != null) {
            config.price(model).ifPresent(price -> prices.putIfAbsent("*", price));
        }
        return prices;
    }

    private SandboxSpec sandbox(Grant grant) {
        HomeSettings home = profile.homeSettings().plus(agent.home());
        HomeSpec homeSpec = new HomeSpec(
                folders.home(),
                paths(home.copy().stream()),
                paths(Stream.concat(home.readOnly().stream(), profile.mounts().stream())),
                paths(home.copyOnWrite().stream()),
                hidden(),
                agent.omitKeys());
        return new SandboxSpec(
                homeSpec,
                task.options().userVariables(),
                profile.env(),
                grant.names(),
                network(),
                profile.allLimits(),
                profile.rootfs() == null ? null : HomeSettings.resolve(folders.home(), profile.rootfs()));
    }

    /** Mode none keeps only what this very task asked for. */
    private NetworkSpec network() {
        NetworkMode mode = task.options().network();
        List<String> allow = new ArrayList<>(task.options().allow());
        if (mode != NetworkMode.NONE) {
            allow.addAll(profile.allow());
            allow.addAll(agent.hosts());
        }
        return new NetworkSpec(mode, allow);
    }

    /** Coppice's own files, every agent's login, and every file that a secret is read from. */
    private List<Path> hidden() {
        Stream<String> logins = config.agents().values().stream().flatMap(AgentDefinition::loginFiles);
        Stream<String> keyFiles = keyring.sources(config).flatMap(source -> Stream.ofNullable(source.file()));
        List<Path> hidden = new ArrayList<>(paths(Stream.concat(logins, keyFiles)));
        hidden.addAll(List.of(folders.configFile(), folders.run(), folders.store(), folders.attempts()));
        return hidden;
    }

    private List<Path> paths(Stream<String> paths) {
        return paths.map(path -> HomeSettings.resolve(folders.home(), path))
                .distinct()
                .toList();
    }
}
