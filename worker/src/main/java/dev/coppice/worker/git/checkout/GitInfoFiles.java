package dev.coppice.worker.git.checkout;

import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.CheckoutSettings;
import dev.coppice.worker.git.SourceRepository;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The user's rules that stand outside the tracked files, and hold in a sandbox too. The global ones also hold in submodules. */
public record GitInfoFiles(
        String exclude, String attributes, String sparse, String globalExcludes, String globalAttributes) {
    public static final String GLOBAL_EXCLUDES = "global-excludes";
    public static final String GLOBAL_ATTRIBUTES = "global-attributes";
    public static final List<String> NAMES = List.of(
            "exclude",
            "attributes",
            "sparse-checkout",
            GLOBAL_EXCLUDES,
            GLOBAL_ATTRIBUTES,
            MandatoryCleanFilters.FILE,
            SandboxGitSettings.FILE);

    private static final Pattern CONVERSION = Pattern.compile("\\b(text|eol|crlf|ident|filter|encoding)\\b");

    public static GitInfoFiles of(SourceRepository source, CheckoutSettings settings, Path root, Path home)
            throws IOException {
        GlobalGitRuleFiles global = new GlobalGitRuleFiles(source.git(), settings, root, home);
        return new GitInfoFiles(
                OptionalHostFiles.text(source.gitFolder().resolve("info/exclude")),
                attributesOf(source),
                settings.isSparse()
                        ? OptionalHostFiles.text(source.worktreeFolder().resolve("info/sparse-checkout"))
                        : "",
                global.excludes(),
                global.attributes());
    }

    static String attributesOf(SourceRepository source) throws IOException {
        return OptionalHostFiles.text(source.gitFolder().resolve("info/attributes"));
    }

    /** Has git take its global rules from the files of these names in {@code folder}. */
    public static String globalConfig(Path folder) {
        return "[core]\n\texcludesFile = %s\n\tattributesFile = %s\n"
                .formatted(folder.resolve(GLOBAL_EXCLUDES), folder.resolve(GLOBAL_ATTRIBUTES));
    }

    /** Whether they may make a checked-out file differ from its blob. */
    public boolean convertFiles() {
        return CONVERSION.matcher(attributes + "\n" + globalAttributes).find();
    }

    public Map<String, String> byName() {
        return Map.of(
                "exclude",
                exclude,
                "attributes",
                attributes,
                "sparse-checkout",
                sparse,
                GLOBAL_EXCLUDES,
                globalExcludes,
                GLOBAL_ATTRIBUTES,
                globalAttributes);
    }
}
