package dev.coppice.worker.git.checkout;

import dev.coppice.worker.git.CheckoutSettings;
import dev.coppice.worker.git.CommitSpecialFiles;
import dev.coppice.worker.git.LfsObjects;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.process.ProgramFinder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Where a sandbox's checkout of a commit will differ from the user's own. */
public final class SandboxCheckoutWarnings {

    private SandboxCheckoutWarnings() {}

    /** One sentence for each. */
    public static List<String> of(SourceRepository source, Path root, String commit) throws IOException {
        CommitSpecialFiles facts = CommitSpecialFiles.of(source.git(), commit);
        List<String> warnings = new ArrayList<>();
        List<String> filters = Stream.concat(
                        facts.filters().stream(),
                        CommitSpecialFiles.filtersIn(GitInfoFiles.attributesOf(source)).stream())
                .filter(name -> !name.equals("lfs"))
                .distinct()
                .toList();
        if (!filters.isEmpty()) {
            List<String> required = filters.stream()
                    .filter(MandatoryCleanFilters.of(source)::contains)
                    .toList();
            warnings.add("your git filters do not run in the sandbox, so their files are read as they are stored: "
                    + TerminalText.firstFew(filters)
                    + (required.isEmpty()
                            ? ""
                            : "; what the agent writes under " + TerminalText.firstFew(required)
                                    + " stays off the branch"));
        }
        if (facts.gitlinks().isEmpty() && facts.pointers().isEmpty()) {
            return warnings;
        }
        List<String> missing = Submodules.of(source, root, commit).missing();
        if (!missing.isEmpty()) {
            warnings.add("submodules will be empty, as you have no copy at the base's commit: "
                    + TerminalText.firstFew(missing) + "; `git submodule update --init --recursive` fetches them");
        }
        LfsObjects.of(source, CheckoutSettings.of(source.git()))
                .whyPointers(
                        facts.pointers(),
                        ProgramFinder.find(
                                        "git-lfs", source.git().variable("PATH").orElseThrow())
                                .isPresent())
                .ifPresent(reason -> warnings.add("Git LFS files will be pointers, not their contents, as " + reason));
        return warnings;
    }
}
