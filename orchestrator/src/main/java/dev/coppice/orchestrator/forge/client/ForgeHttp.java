package dev.coppice.orchestrator.forge.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.outbound.OutboundRequests;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.threads.IoSupplier;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Requests to one forge, one at a time and within its rate limit. The token goes to no other origin. Blocks. */
final class ForgeHttp {
    static final int PAGE_SIZE = 100;

    private static final Duration LIMIT = Duration.ofSeconds(60);
    private static final Duration USUAL_HOLD = Duration.ofMinutes(1);
    private static final Duration LONGEST_HOLD = Duration.ofHours(1);
    private static final int MOST_REDIRECTS = 5;
    private static final int MOST_PAGES = 200;
    private static final int MOST_BYTES = 32 << 20;
    private static final int MOST_CACHED_BYTES = 16 << 20;
    private static final int LOG_BYTES = 8000;
    private static final Pattern NEXT = Pattern.compile("<([^>]*)>\\s*;\\s*rel=\"next\"");

    /** {@code tail} keeps only the end of the answer, and lets it come from another origin. */
    private record Request(
            HttpMethod method, URI url, @Nullable Object body, boolean tail) {}

    private record Answer(URI url, int status, MultiMap headers, Buffer body) {
        String header(String name) {
            return requireNonNullElse(headers.get(name), "");
        }
    }

    private final HttpClient client;
    private final URI api;
    private final ForgeToken token;
    private final Duration writePause;
    private final Supplier<Map<String, String>> environment;
    private final InstantSource clock;
    private final Map<URI, Answer> cache = new LinkedHashMap<>(16, 0.75f, true);
    private Instant heldUntil = Instant.MIN;
    private Instant nextWrite = Instant.MIN;

    ForgeHttp(
            HttpClient client,
            URI api,
            ForgeToken token,
            Duration writePause,
            Supplier<Map<String, String>> environment,
            InstantSource clock) {
        this.client = client;
        this.api = api;
        this.token = token;
        this.writePause = writePause;
        this.environment = environment;
        this.clock = clock;
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    JsonNode get(String path) throws IOException {
        return json(fetch(url(path)));
    }

    /** Empty where the forge has no such thing, or does not show it to this token. */
    static <T> Optional<T> optional(IoSupplier<T> request) throws IOException {
        try {
            return Optional.of(request.get());
        } catch (ForgeFailure failure) {
            if (failure.affectsAll()) {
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
            Answer answer = fetch(next);
            List<JsonNode> entries = entries(json(answer), field);
            all.addAll(entries);
            Matcher link = NEXT.matcher(answer.header("Link"));
            if (!link.find()) {
                if (entries.size() >= PAGE_SIZE) {
                    // A full last page can gain a next one and keep its ETag.
                    forget(answer.url());
                }
                return all;
            }
            next = resolve(answer, link.group(1));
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
        return json(exchange(new Request(method, url(path), body, false)));
    }

    /** The end of a log, or nothing if it has expired or is withheld. */
    String tail(String path) throws IOException {
        return optional(() -> exchange(new Request(HttpMethod.GET, url(path), null, true)))
                .map(answer -> answer.body().toString(UTF_8))
                .orElse("");
    }

    private Answer fetch(URI url) throws IOException {
        return exchange(new Request(HttpMethod.GET, url, null, false));
    }

    private URI url(String path) {
        return URI.create(api + path).normalize();
    }

    private static String withQuery(String path, String query) {
        return path + (path.contains("?") ? "&" : "?") + query;
    }

    private synchronized Answer exchange(Request request) throws IOException {
        String used = token.require();
        Answer answer = follow(request, used);
        if (answer.status() == 401 && isOwn(answer.url())) {
            // A tool's token may have been renewed.
            token.forget();
            String fresh = token.require();
            answer = fresh.equals(used) ? answer : follow(request, fresh);
        }
        if (answer.status() / 100 != 2) {
            throw failure(answer, used);
        }
        return answer;
    }

    private Answer follow(Request request, String secret) throws IOException {
        URI url = request.url();
        for (int hops = 0; hops <= MOST_REDIRECTS; hops++) {
            if (!isOwn(url) && !request.tail()) {
                throw new ForgeFailure("the forge points to " + url.getScheme() + "://" + url.getHost()
                        + ", where its token is not sent; if it has moved, change the remote or `url`");
            }
            Answer answer = isOwn(url) ? askForge(request, url, secret) : transfer(request, url, Map.of());
            if (!Set.of(301, 302, 303, 307, 308).contains(answer.status())) {
                return answer;
            }
            url = resolve(answer, answer.header("Location"));
        }
        throw new ForgeFailure("the forge redirects in a circle; check `url`", 310);
    }

    private Answer askForge(Request request, URI url, String secret) throws IOException {
        if (clock.instant().isBefore(heldUntil)) {
            throw held();
        }
        Map<String, String> headers = new HashMap<>(Map.of("Authorization", "Bearer " + secret));
        boolean cacheable = request.method().equals(HttpMethod.GET) && !request.tail();
        Answer cached = cacheable ? cache.get(url) : null;
        if (cached != null) {
            headers.put("If-None-Match", cached.header("ETag"));
        }
        if (request.body() != null) {
            pauseBeforeWrite();
        }
        Answer answer = transfer(request, url, headers);
        noteRateLimit(answer);
        if (answer.status() == 304 && cached != null) {
            return cached;
        }
        if (cacheable && answer.status() == 200 && !answer.header("ETag").isEmpty()) {
            remember(answer);
        }
        return answer;
    }

    private void pauseBeforeWrite() {
        if (clock.instant().isBefore(nextWrite)) {
            LockSupport.parkNanos(Math.min(
                    writePause.toNanos(),
                    Duration.between(clock.instant(), nextWrite).toNanos()));
        }
        nextWrite = clock.instant().plus(writePause);
    }

    private void remember(Answer answer) {
        cache.put(answer.url(), answer);
        long size = cache.values().stream().mapToLong(ForgeHttp::weight).sum();
        for (Iterator<Answer> oldest = cache.values().iterator(); size > MOST_CACHED_BYTES; oldest.remove()) {
            size -= weight(oldest.next());
        }
    }

    private static long weight(Answer answer) {
        return answer.body().length() + 4096L;
    }

    private synchronized void forget(URI url) {
        cache.remove(url);
    }

    private void noteRateLimit(Answer answer) throws ForgeFailure {
        Instant now = clock.instant();
        Duration wait = OutboundRequests.retryAfter(answer.header("Retry-After"), now);
        boolean spent = (answer.header("X-RateLimit-Remaining") + answer.header("RateLimit-Remaining")).equals("0");
        String reset = answer.header("X-RateLimit-Reset") + answer.header("RateLimit-Reset");
        if (wait.isZero() && spent && reset.matches("\\d{1,11}")) {
            wait = Duration.between(now, Instant.ofEpochSecond(Long.parseLong(reset)));
        }
        boolean refused = answer.status() == 429
                || (answer.status() == 403
                        && (spent
                                || !wait.isZero()
                                || answer.body().toString(UTF_8).contains("rate limit")));
        if (refused && wait.compareTo(Duration.ZERO) <= 0) {
            wait = USUAL_HOLD;
        }
        if (refused || spent || answer.status() == 503) {
            heldUntil = now.plus(Collections.min(List.of(wait, LONGEST_HOLD)));
        }
        if (refused) {
            throw held();
        }
    }

    private ForgeFailure held() {
        return new ForgeFailure("the forge's rate limit is reached; Coppice asks again at "
                + heldUntil.atZone(ZoneId.systemDefault()).toLocalTime().truncatedTo(ChronoUnit.SECONDS));
    }

    private Answer transfer(Request request, URI url, Map<String, String> headers) throws IOException {
        RequestOptions options = OutboundRequests.to(request.method(), url, LIMIT, environment.get());
        headers.forEach(options::putHeader);
        Object body = request.body();
        if (body != null) {
            options.putHeader("Content-Type", "application/json");
        }
        Future<HttpClientRequest> opened = client.request(options);
        try {
            return opened.compose(open -> (body == null ? open.send() : open.send(Json.write(body)))
                            .compose(response -> read(url, response, request.tail())))
                    .toCompletionStage()
                    .toCompletableFuture()
                    .get(LIMIT.toMillis(), MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            opened.onSuccess(open -> open.connection().close());
            throw new ForgeFailure(OutboundRequests.problem(e, "the forge", LIMIT), isOwn(url) ? 0 : 502);
        } catch (InterruptedException e) {
            opened.onSuccess(open -> open.connection().close());
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for the forge");
        }
    }

    private static Future<Answer> read(URI url, HttpClientResponse response, boolean tail) {
        AtomicReference<Buffer> body = new AtomicReference<>(Buffer.buffer());
        response.exceptionHandler(reportedByEnd -> {});
        response.handler(chunk -> {
            Buffer all = requireNonNull(body.get()).appendBuffer(chunk);
            if (tail && all.length() > LOG_BYTES) {
                body.set(all.getBuffer(all.length() - LOG_BYTES, all.length()));
            } else if (all.length() > MOST_BYTES) {
                response.request().reset();
            }
        });
        return response.end()
                .map(ended -> new Answer(url, response.statusCode(), response.headers(), requireNonNull(body.get())));
    }

    private boolean isOwn(URI url) {
        return url.getScheme().equals(api.getScheme())
                && url.getHost().equalsIgnoreCase(api.getHost())
                && OutboundRequests.port(url) == OutboundRequests.port(api);
    }

    private static URI resolve(Answer from, String reference) throws ForgeFailure {
        ForgeFailure malformed = new ForgeFailure(
                "the forge points to an address that is not an HTTP URL; check `url`, and any proxy in front of it",
                502);
        try {
            URI url = from.url().resolve(new URI(reference));
            if (reference.isBlank()
                    || url.getHost() == null
                    || !url.getScheme().matches("https?")
                    || url.getPort() > 65_535) {
                throw malformed;
            }
            return url;
        } catch (URISyntaxException e) {
            throw malformed;
        }
    }

    private ForgeFailure failure(Answer answer, String secret) {
        int status = answer.status();
        if (status == 401 && isOwn(answer.url())) {
            return new ForgeFailure("the forge refuses the token from " + token.origin() + "; renew it");
        }
        if (status >= 500 && isOwn(answer.url())) {
            return new ForgeFailure("the forge answers HTTP " + status + "; Coppice keeps trying");
        }
        String said;
        try {
            JsonNode error = json(answer);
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

    private static JsonNode json(Answer answer) throws ForgeFailure {
        try {
            return Json.MAPPER.readTree(answer.body().getBytes());
        } catch (IOException e) {
            throw new ForgeFailure("the forge's answer is not JSON; check `url` and `kind`", 502);
        }
    }

    private static ForgeFailure tooLong() {
        return new ForgeFailure("a list on the forge has more than " + MOST_PAGES + " pages, which are not read", 502);
    }
}
