package dev.coppice.orchestrator.forge.client;

import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.output.Redactor;
import dev.coppice.worker.output.TerminalText;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Makes a prompt, a log or an agent's words fit to post: with no secret or local path, and nothing that a forge acts on. */
public final class PostSanitizer {
    private static final int LONGEST = 20_000;
    private static final Pattern MENTION = Pattern.compile("(?<![A-Za-z0-9])@(?=\\w)");
    private static final Pattern CLOSING_WORD = Pattern.compile(
            "(?i)\\b(clos|fix|resolv|implement|reopen)(\\w*:?\\s+(?:issues?\\s+)?)(?=\\S*#\\d|https?://)");

    /** Shows as nothing, and ends a name or keyword. */
    private static final String JOINER = "\u2060";

    private final Map<String, String> secrets = new HashMap<>();
    private final Map<Path, String> folders = new LinkedHashMap<>();

    public PostSanitizer(Collection<String> secrets, Path repo, Path data, Path home) {
        secrets.forEach(secret -> this.secrets.put(secret, secret));
        folders.put(data, "[data]");
        folders.put(repo, ".");
        folders.put(home, "~");
        OptionalHostFiles.realPath(home).ifPresent(real -> folders.put(real, "~"));
    }

    /** As a code block, which must follow a paragraph. */
    public String quoted(String text) {
        return TerminalText.shorten(clean(text).strip(), LONGEST).indent(4);
    }

    public String title(String text) {
        return TerminalText.line(clean(text), 200);
    }

    private String clean(String text) {
        String clean = Redactor.mask(TerminalText.plain(text), secrets);
        for (Map.Entry<Path, String> folder : folders.entrySet()) {
            if (folder.getKey().getNameCount() > 0) {
                clean = clean.replaceAll(Pattern.quote(folder.getKey().toString()) + "(?![\\w-])", folder.getValue());
            }
        }
        // Some forges look for these even in code, and a squash copies the text into a commit message.
        clean = MENTION.matcher(clean).replaceAll("@" + JOINER);
        return CLOSING_WORD.matcher(clean).replaceAll("$1" + JOINER + "$2");
    }
}
