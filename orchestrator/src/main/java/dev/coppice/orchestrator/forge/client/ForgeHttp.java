package dev.coppice.orchestrator.forge.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.orchestrator.forge.client.ForgeTransport.Request;
import dev.coppice.orchestrator.outbound.OutboundRequestOptions;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.threads.IoSupplier;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Requests to one forge, one at a time and within its rate limit. The token goes to no other origin. Blocks. */
final class ForgeHttp {
    static final int PAGE_SIZE = 100;

    private static final int MOST_REDIRECTS = 5;
    private static final int MOST_PAGES = 200;
    private static final Pattern NEXT = Pattern.compile("<([^>]*)>\\s*;\\s*rel=\"next\"");

    private final ForgeTransport transport;
    private final URI api;
    private final ForgeToken token;
    private final ForgeRateLimiter limit;
    private final EtagCache cache = new EtagCache();

    ForgeHttp(ForgeTransport transport, URI api, ForgeToken token, ForgeRateLimiter limit) {
        this.transport = transport;
        this.api = api;
        this.token = token;
        this.limit = limit;
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    JsonNode get(String path) throws IOException {
        return fetch(url(path)).json();
    }

    /** Empty where the forge has no such thing, or does not show it to this token. */
    static <T> Optional<T> optional(IoSupplier<T> request) throws IOException {
        try {
            return Optional.of(request.get());
        } catch (ForgeFailure failure) {
            if (failure.isTemporary()) {
                throw failure;
            }
            return Optional.empty();
        }
    }

    /** Empty only where the forge says that there is no such thing. */
    Optional<JsonNode> find(String path) throws IOException {
        try {
            return Optional.of(get(path));
        } catch (ForgeFailure failure) {
            if (!failure.isGone()) {
                throw failure;
            }
            return Optional.empty();
        }
    }

    /** The entries of all pages, following {@code Link}. {@code field} holds them, unless it is empty. */
    List<JsonNode> linkedPages(String path, String field) throws IOException {
        List<JsonNode> all = new ArrayList<>();
        URI next = url(withQuery(path, "per_page=" + PAGE_SIZE));
        for (int page = 1; page <= MOST_PAGES; page++) {
            ForgeResponse answer = fetch(next);
            List<JsonNode> entries = entries(answer.json(), field);
            all.addAll(entries);
            Matcher link = NEXT.matcher(answer.header("Link"));
            if (!link.find()) {
                if (entries.size() >= PAGE_SIZE) {
                    // A full last page can gain a next one and keep its ETag.
                    cache.forget(answer.url());
                }
                return all;
            }
            next = answer.resolve(link.group(1));
        }
        throw tooLong();
    }

    /** As {@link #linkedPages}, for Gitea, which leaves {@code Link} out of some lists. */
    List<JsonNode> numberedPages(String path, String field) throws IOException {
        List<JsonNode> all = new ArrayList<>();
        for (int page = 1; page <= MOST_PAGES; page++) {
            List<JsonNode> entries = entries(get(withQuery(path, "limit=50&page=" + page)), field);
            if (entries.isEmpty()) {
                return all;
            }
            all.addAll(entries);
        }
        throw tooLong();
    }

    static List<JsonNode> entries(JsonNode page, String field) {
        List<JsonNode> entries = new ArrayList<>();
        (field.isEmpty() ? page : page.path(field)).forEach(entries::add);
        return entries;
    }

    JsonNode send(HttpMethod method, String path, Object body) throws IOException {
        return exchange(new Request(method, url(path), body, false)).json();
    }

    /** The end of a log, or nothing if it has expired or is withheld. */
    String tail(String path) throws IOException {
        return optional(() -> exchange(new Request(HttpMethod.GET, url(path), null, true)))
                .map(answer -> answer.body().toString(UTF_8))
                .orElse("");
    }

    private ForgeResponse fetch(URI url) throws IOException {
        return exchange(new Request(HttpMethod.GET, url, null, false));
    }

    private URI url(String path) {
        return URI.create(api + path).normalize();
    }

    private static String withQuery(String path, String query) {
        return path + (path.contains("?") ? "&" : "?") + query;
    }

    private synchronized ForgeResponse exchange(Request request) throws IOException {
        String used = token.require();
        ForgeResponse answer = follow(request, used);
        if (answer.status() == 401 && isOwn(answer.url())) {
            // A tool's token may have been renewed.
            token.forget();
            String fresh = token.require();
            answer = fresh.equals(used) ? answer : follow(request, fresh);
            used = fresh;
        }
        if (answer.status() / 100 != 2) {
            throw failure(answer, used);
        }
        return answer;
    }

    private ForgeResponse follow(Request request, String secret) throws IOException {
        URI url = request.url();
        for (int hops = 0; hops <= MOST_REDIRECTS; hops++) {
            if (!isOwn(url) && !request.tail()) {
                throw new ForgeFailure("the forge points to " + url.getScheme() + "://" + url.getHost()
                        + ", where its token is not sent; if it has moved, change the remote or `url`");
            }
            ForgeResponse answer =
                    isOwn(url) ? askForge(request.to(url), secret) : transport.send(request.to(url), Map.of(), false);
            if (!Set.of(301, 302, 303, 307, 308).contains(answer.status())) {
                return answer;
            }
            url = answer.resolve(answer.header("Location"));
        }
        throw new ForgeFailure("the forge redirects in a circle; check `url`", 310);
    }

    private ForgeResponse askForge(Request request, String secret) throws IOException {
        limit.requireOpen();
        Map<String, String> headers = new HashMap<>(Map.of("Authorization", "Bearer " + secret));
        boolean cacheable = request.method().equals(HttpMethod.GET) && !request.tail();
        ForgeResponse cached = cacheable ? cache.get(request.url()) : null;
        if (cached != null) {
            headers.put("If-None-Match", cached.header("ETag"));
        }
        if (request.body() != null) {
            limit.pauseBeforeWrite();
        }
        ForgeResponse answer = transport.send(request, headers, true);
        limit.note(answer);
        if (answer.status() == 304 && cached != null) {
            return cached;
        }
        if (cacheable) {
            cache.remember(answer);
        }
        return answer;
    }

    private boolean isOwn(URI url) {
        return url.getScheme().equals(api.getScheme())
                && url.getHost().equalsIgnoreCase(api.getHost())
                && OutboundRequestOptions.port(url) == OutboundRequestOptions.port(api);
    }

    private ForgeFailure failure(ForgeResponse answer, String secret) {
        int status = answer.status();
        if (status == 401 && isOwn(answer.url())) {
            return new ForgeFailure("the forge refuses the token from " + token.origin() + "; renew it");
        }
        if (status >= 500 && isOwn(answer.url())) {
            return ForgeFailure.serverError(status);
        }
        String said;
        try {
            JsonNode error = answer.json();
            said = Stream.of(error.path("message"), error.path("error"), error.at("/errors/0/message"))
                    .map(part -> part.isContainerNode() ? part.toString() : part.asText(""))
                    .collect(Collectors.joining(" "));
        } catch (ForgeFailure notJson) {
            said = "";
        }
        return new ForgeFailure(
                "the forge answers HTTP " + status + " for " + answer.url().getRawPath()
                        + (said.isBlank() ? "" : " (" + TerminalText.line(said.replace(secret, "[masked]"), 200) + ")")
                        + (status == 403 || status == 404 ? "; check the remote, and what the token may do" : ""),
                status);
    }

    private static ForgeFailure tooLong() {
        return new ForgeFailure("a list on the forge has more than " + MOST_PAGES + " pages, which are not read", 502);
    }
}
