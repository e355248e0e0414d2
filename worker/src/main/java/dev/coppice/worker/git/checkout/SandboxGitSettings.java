package dev.coppice.worker.git.checkout;

import dev.coppice.worker.git.GitConfig;
import dev.coppice.worker.home.CredentialFinder;
import dev.coppice.worker.output.UrlTokenFinder;
import dev.coppice.worker.spec.CommitAuthor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The user's git settings that a sandbox gets: remotes, and preferences that need no secret, key or program of the host. */
public record SandboxGitSettings(GitConfig config) {
    /** Its name among a mirror's files. */
    public static final String FILE = "settings";

    private static final Pattern REMOTE = Pattern.compile("remote\\..+\\.(url|pushurl|fetch|tagopt|prune)");
    private static final Pattern UPSTREAM = Pattern.compile("branch\\.(.+)\\.(remote|merge)");
    private static final Pattern REWRITE = Pattern.compile("url\\.(.+)\\.((?:push)?insteadof)");
    private static final Pattern IDENTITY = Pattern.compile("user\\.(name|email)");
    private static final Pattern PREFERENCE = Pattern.compile(
            String.join(
                    "|",
                    "(alias|advice|color|column|grep|pretty|push|rebase|rerere|status|versionsort|i18n)\\..+",
                    "core\\.(abbrev|autocrlf|commentchar|eol|quotepath|safecrlf|whitespace)",
                    "diff\\.(algorithm|colormoved|context|ignoresubmodules|indentheuristic|mnemonicprefix|noprefix|relative|renamelimit|renames|submodule)",
                    "merge\\.(autostash|conflictstyle|ff|log|renamelimit|renames|renormalize)",
                    "log\\.(abbrevcommit|date|decorate|follow|mailmap)|format\\.pretty|pull\\.(ff|rebase)",
                    "fetch\\.(prune|prunetags|recursesubmodules)|(branch|tag)\\.sort|branch\\.autosetup(merge|rebase)",
                    "init\\.defaultbranch|protocol\\.(\\w+\\.)?allow|submodule\\.recurse|apply\\.whitespace|commit\\.(cleanup|verbose)"));
    private static final Pattern LOGIN =
            Pattern.compile("(?is)^((?:\\w+::)?(?:https?|ftps?)://).*@|^(\\w+://[^:@/]*):.*(?=@)");
    private static final Pattern OVER_SSH = Pattern.compile("(?s)(git\\+)?ssh://.*|[^/]+:(?!//).*");

    /** {@code branches} are the full names of those that the sandbox has. */
    public static SandboxGitSettings of(GitConfig all, Set<String> branches) {
        return new SandboxGitSettings(new GitConfig(all.entries().stream()
                .flatMap(entry -> carried(entry, branches).stream())
                .toList()));
    }

    private static Optional<GitConfig.Entry> carried(GitConfig.Entry entry, Set<String> branches) {
        String name = entry.name();
        Matcher upstream = UPSTREAM.matcher(name);
        Matcher rewrite = REWRITE.matcher(name);
        if (rewrite.matches()) {
            // The sandbox has no SSH key, while the address before the rewrite may be open to all.
            return Optional.of(withoutLogin(rewrite.group(1)))
                    .filter(OVER_SSH.asMatchPredicate().negate())
                    .map(base -> new GitConfig.Entry(
                            "url." + base + "." + rewrite.group(2), withoutLogin(entry.value()), entry.local()));
        }
        if (REMOTE.matcher(name).matches()
                || (upstream.matches() && branches.contains("refs/heads/" + upstream.group(1)))) {
            return Optional.of(new GitConfig.Entry(name, withoutLogin(entry.value()), true))
                    .filter(remote -> !name.matches("(?s).*(://|@).*"));
        }
        return Optional.of(entry)
                .filter(found -> (PREFERENCE.matcher(name).matches()
                                || IDENTITY.matcher(name).matches())
                        && !name.equals("push.gpgsign")
                        // An alias that runs a shell can hold a password in any form.
                        && !entry.value().startsWith("!")
                        && CredentialFinder.inSetting("command", entry.value(), false)
                                .isEmpty());
    }

    /** Over HTTP, the user's name may itself be a token. */
    static String withoutLogin(String url) {
        String bare = LOGIN.matcher(url).replaceFirst("$1$2");
        return bare.contains("://")
                ? UrlTokenFinder.inService(bare).stream()
                        .reduce(
                                bare.replaceFirst("(?s)[?#].*", ""),
                                (rest, token) -> rest.replace(token, UrlTokenFinder.LEFT_OUT))
                : bare;
    }

    /** For the repository's own config file, where tools look for them without asking git. */
    public String remotes() {
        return config.only(entry -> REMOTE.matcher(entry.name()).matches()).text();
    }

    /** For the private home. Other repositories in the sandbox commit as {@code author}, unless they set their own name. */
    public String global(CommitAuthor author) {
        return config.only(entry -> !entry.local()
                                && !IDENTITY.matcher(entry.name()).matches())
                        .text()
                + identity("user", author);
    }

    /** For the attempt's repository alone, whose {@code branch} gets the upstream of {@code baseBranch}. */
    public String local(CommitAuthor author, String branch, @Nullable String baseBranch) {
        List<GitConfig.Entry> upstream = new ArrayList<>();
        for (GitConfig.Entry entry : config.entries()) {
            Matcher parts = UPSTREAM.matcher(entry.name());
            if (parts.matches() && parts.group(1).equals(baseBranch)) {
                upstream.add(new GitConfig.Entry("branch." + branch + "." + parts.group(2), entry.value(), true));
            }
        }
        return config.only(entry -> entry.local()
                                ? !REMOTE.matcher(entry.name()).matches()
                                : IDENTITY.matcher(entry.name()).matches())
                        .text()
                + new GitConfig(upstream).text() + identity("author", author) + identity("committer", author)
                // Nobody is there to edit a message, and without an editor `git rebase --continue` fails.
                + "[core]\n\teditor = true\n";
    }

    private static String identity(String section, CommitAuthor author) {
        return new GitConfig(List.of(
                        new GitConfig.Entry(section + ".name", author.name(), true),
                        new GitConfig.Entry(section + ".email", author.email(), true)))
                .text();
    }
}
