package dev.coppice.orchestrator.forge.client;

import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a remote's URL tells of its forge.
 *
 * @param site where its web pages would be
 * @param path of the project, with any folder that the forge is served from
 */
public record RemoteUrl(URI site, String path) {
    private static final String HOST = "(?:[^/]*@)?([a-zA-Z\\d](?:[a-zA-Z\\d.-]*[a-zA-Z\\d])?)";
    private static final String PATH = "[\\w.-]+(?:/[\\w.-]+)+?";
    private static final Pattern FULL = Pattern.compile("(https?|ssh|git)://" + HOST + "(:\\d{1,5})?/(" + PATH + ")/?");
    private static final Pattern SHORT = Pattern.compile(HOST + ":/?(" + PATH + ")/?");

    /** Empty for a folder. */
    public static Optional<RemoteUrl> parse(String url) {
        Matcher full = FULL.matcher(url);
        if (full.matches()) {
            boolean web = full.group(1).startsWith("http");
            // A token goes in the clear only where the user has written that `url` out.
            boolean clear = full.group(1).equals("http") && full.group(2).matches("localhost|127(\\.\\d+){3}");
            String port = (clear || full.group(1).equals("https")) && web ? requireNonNullElse(full.group(3), "") : "";
            return of(clear ? "http" : "https", full.group(2), port, full.group(4));
        }
        Matcher scp = SHORT.matcher(url);
        return scp.matches() ? of("https", scp.group(1), "", scp.group(2)) : Optional.empty();
    }

    private static Optional<RemoteUrl> of(String scheme, String host, String port, String path) {
        String name = host.toLowerCase(Locale.ROOT).replaceFirst("^(ssh|altssh|www)\\.(?=git(hub|lab)\\.com$)", "");
        return Optional.of(new RemoteUrl(URI.create(scheme + "://" + name + port), path.replaceFirst("\\.git$", "")))
                .filter(remote -> remote.site().getHost() != null);
    }

    /** The project's path on a forge at {@code forge}. */
    String pathOn(URI forge) {
        String folder = forge.getPath().replaceFirst("^/", "") + "/";
        return path.startsWith(folder) && path.indexOf('/', folder.length()) > 0
                ? path.substring(folder.length())
                : path;
    }

    public String owner() {
        return path.substring(0, path.lastIndexOf('/'));
    }

    /** A forge's own word for a project's path goes into URLs. */
    static String requirePath(String path) throws ForgeFailure {
        if (!path.matches(PATH)) {
            throw new ForgeFailure("the forge's answer names no project; check `url` and `kind`");
        }
        return path;
    }
}
