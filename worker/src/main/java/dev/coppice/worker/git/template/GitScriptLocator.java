package dev.coppice.worker.git.template;

import dev.coppice.worker.spec.SandboxPaths;
import java.nio.file.Path;

/** The shell scripts that work on an attempt's private repository. */
public final class GitScriptLocator {
    private GitScriptLocator() {}

    /** Where a sandbox finds the script that has this action. */
    public static Path forAction(String action) {
        return SandboxPaths.TEMPLATE.resolve(
                switch (action) {
                    case "snapshot", "salvage", "restore" -> "snapshot.sh";
                    case "mark", "stage-inputs", "apply-setup", "keep-setup", "reuse-setup" -> "setup.sh";
                    case "carry", "list-absent" -> "clean-check.sh";
                    default -> "checkout.sh";
                });
    }
}
