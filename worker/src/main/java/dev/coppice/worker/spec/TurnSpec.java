package dev.coppice.worker.spec;

import org.jspecify.annotations.Nullable;

/**
 * Everything that is needed to run one turn of an attempt, and no secret. The first turn starts from the base; a later
 * one continues in the same worktree and home.
 *
 * @param setupSharing null if setup must run for this attempt itself
 * @param planOnly whether the agent's changes are dropped and only its final message kept
 * @param overlay whether a large worktree is to be a layer on a shared checkout
 * @param spent what earlier turns used
 */
public record TurnSpec(
        String id,
        int turn,
        String prompt,
        @Nullable String setup,
        @Nullable SetupCacheSharingKey setupSharing,
        @Nullable String check,
        WorkingFoldersAndServices project,
        boolean planOnly,
        boolean overlay,
        RepositorySpec repository,
        AgentSpec agent,
        SandboxSpec sandbox,
        TimeAndCostLimits budget,
        ModelUsage spent) {
    public TurnSpec withCommands(
            @Nullable String otherSetup, String otherCheck, WorkingFoldersAndServices otherProject) {
        return with(otherSetup, otherCheck, otherProject, repository);
    }

    /** The same turn, in a new worktree at the commit that it has saved. */
    public TurnSpec at(SavedWork work) {
        return with(setup, check, project, repository.at(work.branch(), work.commit()));
    }

    private TurnSpec with(
            @Nullable String otherSetup,
            @Nullable String otherCheck,
            WorkingFoldersAndServices otherProject,
            RepositorySpec otherRepository) {
        return new TurnSpec(
                id,
                turn,
                prompt,
                otherSetup,
                setupSharing,
                otherCheck,
                otherProject,
                planOnly,
                overlay,
                otherRepository,
                agent,
                sandbox,
                budget,
                spent);
    }
}
