package dev.coppice.orchestrator.landing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Deletes a result's branch and its opened worktree, but nothing that the user has added to. Blocks. */
record ResultBranchRemover(RepositoryWriter repository, OpenedWorktrees opened) {
    Optional<String> reasonToKeep(AttemptBranchState branch) throws IOException {
        if (branch.hasUsersCommits()) {
            return Optional.of(branch.name() + " has commits of yours; delete the branch with git if you mean to");
        }
        Optional<Path> checkout = repository.checkoutOf(branch.name());
        if (checkout.isEmpty()) {
            return Optional.empty();
        }
        return opened.isOurs(checkout.get())
                ? opened.reasonToKeep(repository, checkout.get())
                : Optional.of("its branch is checked out in " + checkout.get() + "; switch to another there first");
    }

    void remove(AttemptBranchState branch) throws IOException {
        Optional<Path> checkout = repository.checkoutOf(branch.name());
        if (checkout.isPresent()) {
            repository.git().run("worktree", "remove", checkout.get().toString());
        }
        repository.git().run("update-ref", "--no-deref", "-d", "refs/heads/" + branch.name(), branch.tip());
    }
}
