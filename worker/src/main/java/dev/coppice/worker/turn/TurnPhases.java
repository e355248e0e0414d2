package dev.coppice.worker.turn;

import static java.util.Objects.requireNonNull;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.cache.Caches;
import dev.coppice.worker.egress.Egress;
import dev.coppice.worker.egress.TurnTrafficMonitor;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.layout.SandboxLaunchFactory;
import dev.coppice.worker.layout.SandboxLayout;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.phase.ActivityReportPhase;
import dev.coppice.worker.phase.AgentPhase;
import dev.coppice.worker.phase.AttachPhase;
import dev.coppice.worker.phase.CheckPhase;
import dev.coppice.worker.phase.CheckpointPhase;
import dev.coppice.worker.phase.CleanCheckExplanationPhase;
import dev.coppice.worker.phase.CleanCheckPhase;
import dev.coppice.worker.phase.CopyAgentDependenciesPhase;
import dev.coppice.worker.phase.FinishPlanOnlyPhase;
import dev.coppice.worker.phase.GuardPreflightPhase;
import dev.coppice.worker.phase.PreviewPhase;
import dev.coppice.worker.phase.RequireChangesPhase;
import dev.coppice.worker.phase.SetupPhase;
import dev.coppice.worker.phase.SnapshotPhase;
import dev.coppice.worker.phase.TurnPhase;
import dev.coppice.worker.phase.UnresolvedConflictPhase;
import dev.coppice.worker.phase.WorktreePhase;
import dev.coppice.worker.ports.PublishedPort;
import dev.coppice.worker.secrets.FileSecrets;
import dev.coppice.worker.secrets.ResultMasker;
import dev.coppice.worker.services.ServiceScript;
import dev.coppice.worker.setup.CachingSetupRunner;
import dev.coppice.worker.setup.SetupCacheKeyBuilder;
import dev.coppice.worker.setup.SetupCommandRunner;
import dev.coppice.worker.setup.SpareSetupInstaller;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.Secrets;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.step.GitStepRunner;
import dev.coppice.worker.step.Step;
import dev.coppice.worker.step.StepRunner;
import dev.coppice.worker.terminal.UserTerminalOffer;
import dev.coppice.worker.worktree.FreshWorktreeSource;
import dev.coppice.worker.worktree.OverlayWorktreeSource;
import dev.coppice.worker.worktree.PooledOrSharedWorktreeUpdater;
import dev.coppice.worker.worktree.PooledWorktreeSource;
import dev.coppice.worker.worktree.QuickWorktreeSource;
import dev.coppice.worker.worktree.WorktreeCreator;
import dev.coppice.worker.worktree.WorktreeResetter;
import dev.coppice.worker.worktree.WorktreeSaver;
import dev.coppice.worker.worktree.WorktreeSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Builds the phases of a turn, and lists them in order for each kind of turn. */
public final class TurnPhases {
    private final TurnSpec spec;
    private final AttemptFolder folder;
    private final SandboxHostPrograms machine;
    private final SandboxLayout layout;
    private final Secrets secrets;
    private final Caches caches;
    private final StepRunner steps;
    private final Step.Stopper stop;
    private final ResultMasker masker;
    private final SandboxLaunchFactory sandboxes;
    private final GitStepRunner git;
    private final HostGit hostGit;

    public TurnPhases(
            TurnSpec spec,
            AttemptFolder folder,
            SandboxHostPrograms machine,
            SandboxLayout layout,
            Secrets secrets,
            Caches caches,
            StepRunner steps,
            Step.Stopper stop) {
        this.spec = spec;
        this.folder = folder;
        this.machine = machine;
        this.layout = layout;
        this.secrets = secrets;
        this.caches = caches;
        this.steps = steps;
        this.stop = stop;
        masker = new ResultMasker(steps.secrets());
        sandboxes = new SandboxLaunchFactory(spec, folder, layout, machine, secrets);
        git = new GitStepRunner(steps, sandboxes);
        hostGit = HostGit.in(spec.repository().root(), secrets.userEnvironment());
    }

    /** What may stand in for running setup. */
    private enum SetupReuse {
        NONE,
        /** For a process beside the server, which can neither add to the cache nor keep an entry while it copies. */
        SPARE,
        CACHE
    }

    /** Runs an agent on a commit. */
    List<TurnPhase> forAgent(Egress egress, TurnTrafficMonitor traffic) {
        SetupPhase setup = spec.setup() == null ? null : setup(SetupReuse.CACHE);
        List<TurnPhase> phases = new ArrayList<>(List.of(worktree()));
        Optional.ofNullable(setup).ifPresent(phases::add);
        Optional.ofNullable(spec.agent().setup().preflight())
                .ifPresent(script ->
                        phases.add(new GuardPreflightPhase(script, spec.budget().phase(), steps, sandboxes, stop)));
        phases.add(new CheckpointPhase(
                spec, folder, git, hostGit, new WorktreeResetter(git), setup == null ? null : setup.spare()));
        AgentPhase agent = new AgentPhase(spec, folder, steps, sandboxes, egress, traffic, stop);
        Path terminal = spec.agent().terminal();
        phases.add(terminal == null ? agent : new AttachPhase(agent, new UserTerminalOffer(terminal)));
        if (spec.planOnly()) {
            phases.add(new FinishPlanOnlyPhase());
        } else {
            phases.add(new SnapshotPhase(spec, steps, new WorktreeSaver(spec, folder, git, secrets), hostGit, masker));
            phases.add(new RequireChangesPhase(spec, folder, hostGit, masker));
            if (spec.check() != null) {
                phases.add(
                        new CleanCheckPhase(new CleanCheckRunner(spec, folder, machine, secrets, caches, steps, stop)));
            }
            phases.add(new UnresolvedConflictPhase(folder.saved(spec.turn()), masker));
        }
        phases.add(new ActivityReportPhase(folder, layout, spec.agent(), traffic));
        return phases;
    }

    /** Runs the spec's check on a commit. Messages call it {@code subject}. */
    public List<TurnPhase> forCommand(String subject, boolean mayCacheSetup) {
        List<TurnPhase> phases = preparation(mayCacheSetup ? SetupReuse.CACHE : SetupReuse.NONE, null);
        check(subject).ifPresent(phases::add);
        return phases;
    }

    /** As {@link #forCommand}. If there is no setup, it gets the home and dependencies of {@code agent}. */
    List<TurnPhase> forCommandAfter(AttemptFolder agent, String subject) {
        List<TurnPhase> phases = preparation(reuseOnAResult(), agent);
        check(subject).ifPresent(phases::add);
        return phases;
    }

    /** Checks the commit that {@code agent} has saved. */
    List<TurnPhase> forCleanCheck(AttemptFolder agent) {
        List<TurnPhase> phases = forCommandAfter(agent, "the check");
        phases.add(new CleanCheckExplanationPhase(agent, requireNonNull(spec.check()), steps, git));
        return phases;
    }

    /** Prepares a worktree for {@code coppice shell}. */
    public List<TurnPhase> forShell(@Nullable AttemptFolder agent) {
        return preparation(SetupReuse.SPARE, agent);
    }

    /** Runs the spec's check as a server, until it is told to stop. */
    List<TurnPhase> forPreview(@Nullable AttemptFolder agent, PublishedPort port) {
        List<TurnPhase> phases = preparation(reuseOnAResult(), agent);
        phases.add(new PreviewPhase(requireNonNull(spec.check()), port, folder, steps, sandboxes, stop));
        return phases;
    }

    /** Without inputs, a copy of what setup made would serve this one commit alone. */
    private SetupReuse reuseOnAResult() {
        return spec.project().setupInputs() == null ? SetupReuse.NONE : SetupReuse.CACHE;
    }

    private List<TurnPhase> preparation(SetupReuse reuse, @Nullable AttemptFolder agent) {
        List<TurnPhase> phases = new ArrayList<>(List.of(worktree()));
        if (spec.setup() != null) {
            phases.add(setup(reuse));
        } else if (agent != null && Files.exists(agent.checkpoint())) {
            phases.add(new CopyAgentDependenciesPhase(agent, folder, git, stop));
        }
        return phases;
    }

    private TurnPhase worktree() {
        RepositorySpec repository = spec.repository();
        PooledOrSharedWorktreeUpdater adapter = new PooledOrSharedWorktreeUpdater(repository, folder, layout, git);
        boolean overlay = spec.overlay() && !layout.template().isSmall();
        List<WorktreeSource> sources = new ArrayList<>();
        if (overlay) {
            sources.add(new OverlayWorktreeSource(repository, folder, layout, machine, caches, hostGit, adapter));
        }
        if (!layout.template().isSmall()) {
            sources.add(new PooledWorktreeSource(repository, folder, layout, machine, caches, adapter));
        } else if (!layout.template().hasSubmodules()) {
            sources.add(new QuickWorktreeSource(sandboxes, git.scratch("quick")));
        }
        sources.add(new FreshWorktreeSource(git, caches.checkouts()));
        return new WorktreePhase(
                spec.turn(),
                folder,
                new WorktreeCreator(repository, folder, caches.trash(), sources),
                new WorktreeResetter(git),
                overlay,
                layout.worktree().equals(spec.sandbox().checkout()),
                stop);
    }

    private SetupPhase setup(SetupReuse allowed) {
        SetupReuse reuse = spec.setupSharing() == null ? SetupReuse.NONE : allowed;
        SetupCommandRunner command = new SetupCommandRunner(spec, folder, steps, sandboxes, hostGit, stop);
        SetupCacheKeyBuilder key = new SetupCacheKeyBuilder(
                spec, layout, () -> new FileSecrets(spec, folder).with(secrets.values()), secrets.userEnvironment());
        return new SetupPhase(
                spec.turn(),
                folder,
                command,
                reuse == SetupReuse.NONE ? null : new SpareSetupInstaller(command, key, folder, steps, caches),
                reuse == SetupReuse.CACHE
                        ? new CachingSetupRunner(command, key, folder, git, caches.setups(), stop)
                        : null,
                stop);
    }

    private Optional<TurnPhase> check(String subject) {
        return Optional.ofNullable(spec.check())
                .map(command -> new CheckPhase(
                        command, subject, spec.budget().phase(), new ServiceScript(folder), steps, sandboxes, stop));
    }
}
