package dev.coppice.worker.git.checkout;

import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.GitConfig;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.SourceRepository;
import java.io.IOException;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The git filters without which a file must not be stored: those that the user's settings call required, and those
 * that encrypt, whether or not this clone has set them up. Git LFS is not among them, since it runs in the sandbox.
 */
public record MandatoryCleanFilters(Set<String> configured) {
    private static final Pattern SETTING = Pattern.compile("(?s)filter\\.(.*)\\.(required|clean|process)");
    private static final Pattern ENCRYPTS = Pattern.compile(
            "(?i)crypt|cipher|secret|vault|sops|gpg|pgp|openssl|strongbox|seal|redact|(?<![a-z])r?age(?![a-z])");

    /** Lists them under {@code info/} in a worker's mirror, which lacks the user's settings. */
    public static final String FILE = "required-filters";

    public static MandatoryCleanFilters of(SourceRepository source) throws IOException {
        return of(source, GitConfig.of(source.git()));
    }

    public static MandatoryCleanFilters of(SourceRepository source, GitConfig config) throws IOException {
        Set<String> required = new TreeSet<>(
                OptionalHostFiles.text(source.gitFolder().resolve("info").resolve(FILE))
                        .lines()
                        .toList());
        Set<String> encrypting = new TreeSet<>();
        for (GitConfig.Entry entry : config.entries()) {
            Matcher setting = SETTING.matcher(entry.name());
            if (!setting.matches()) {
                continue;
            }
            String name = setting.group(1);
            String value = entry.value();
            if (!setting.group(2).equals("required")) {
                // The folders of a program say nothing of what it does.
                if (ENCRYPTS.matcher(value.replaceAll("\\S*/", "")).find()) {
                    encrypting.add(name);
                }
            } else if (value.matches("(?i)false|no|off|0|")) {
                required.remove(name);
            } else {
                required.add(name);
            }
        }
        required.addAll(encrypting);
        required.remove("lfs");
        return new MandatoryCleanFilters(required);
    }

    /** Those that still apply to a notebook without outputs. With further settings, nbstripout may take more. */
    public MandatoryCleanFilters forStrippedNotebooks(HostGit git) throws IOException {
        Set<String> rest = new TreeSet<>(configured);
        if (git.ask("config", "filter.nbstripout.clean").orElse("").endsWith("nbstripout")
                && git.ask("config", "filter.nbstripout.extrakeys").isEmpty()) {
            rest.remove("nbstripout");
        }
        return new MandatoryCleanFilters(rest);
    }

    public boolean contains(String filter) {
        return configured.contains(filter) || ENCRYPTS.matcher(filter).find();
    }
}
