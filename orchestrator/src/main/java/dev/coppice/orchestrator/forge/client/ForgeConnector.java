package dev.coppice.orchestrator.forge.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.config.secret.SecretSource;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.ForgeSettings;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.worker.git.HostGit;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the forge of a repository, from config.yaml, the remotes, and {@code gh} or {@code glab}. Every call blocks. */
public final class ForgeConnector {
    private static final Logger LOG = LoggerFactory.getLogger(ForgeConnector.class);

    private record Address(ForgeSettings settings, URI site, String path) {}

    private record Client(Forge forge, ForgeToken token) {}

    private final Vertx vertx;
    private final ConfigLoader settings;
    private final UserEnvironment user;
    private final Clock clock;

    /** Kept, since each remembers its ETags and its rate limit. */
    private final Map<Address, Client> clients = new ConcurrentHashMap<>();

    private @Nullable HttpClient http;

    public ForgeConnector(Vertx vertx, ConfigLoader settings, UserEnvironment user, Clock clock) {
        this.vertx = vertx;
        this.settings = settings;
        this.user = user;
        this.clock = clock;
    }

    /** Of a listed repository. */
    public ConnectedForgeProject connect(ForgeSettings entry) throws IOException {
        return connect(entry, true, null);
    }

    /** Of any repository, or a folder in it. */
    public ConnectedForgeProject connect(Path repo) throws IOException {
        Optional<ForgeSettings> entry = entryOf(repo);
        return connect(entry.orElseGet(() -> ForgeSettings.of(repo)), entry.isPresent(), null);
    }

    /** Empty if the repository is not listed and its forge cannot be reached, though its own tool may know a way. */
    public Optional<ConnectedForgeProject> find(Path repo, String target) throws IOException {
        Optional<ForgeSettings> entry = entryOf(repo);
        if (entry.isPresent()) {
            return Optional.of(connect(entry.get(), true, null));
        }
        try {
            return Optional.of(connect(ForgeSettings.of(repo), false, target));
        } catch (ForgeFailure | Refusal e) {
            LOG.debug("no forge API for {}", repo, e);
            return Optional.empty();
        }
    }

    /** With the user's own credentials. */
    public RemoteGit git(Path repo) {
        return new RemoteGit(repo, user.withoutAgentKeys());
    }

    public PostSanitizer text(Path repo) {
        Map<String, String> environment = user.variables();
        Stream<String> variables = Stream.concat(
                        user.secretVariables(), Stream.of("GH_TOKEN", "GITHUB_TOKEN", "GITLAB_TOKEN"))
                .flatMap(name -> Stream.ofNullable(environment.get(name)));
        Stream<String> tokens = clients.values().stream().flatMap(client -> client.token().known().stream());
        return new PostSanitizer(
                Stream.concat(variables, tokens).toList(),
                repo,
                settings.folders().data(),
                settings.folders().home());
    }

    private Optional<ForgeSettings> entryOf(Path repo) throws IOException {
        for (ForgeSettings entry : settings.latest().forges()) {
            Optional<String> listed = gitFolder(entry.folder(settings.folders().home()));
            if (listed.isPresent() && listed.equals(gitFolder(repo))) {
                return Optional.of(entry);
            }
        }
        return Optional.empty();
    }

    /** The same for all folders and worktrees of a repository. */
    private Optional<String> gitFolder(Path folder) throws IOException {
        return HostGit.in(folder, user.variables()).ask("rev-parse", "--path-format=absolute", "--git-common-dir");
    }

    private ConnectedForgeProject connect(ForgeSettings entry, boolean configured, @Nullable String target)
            throws IOException {
        Path folder = entry.folder(settings.folders().home());
        HostGit local = HostGit.in(folder, user.variables());
        Path repo = Path.of(local.ask("rev-parse", "--show-toplevel").orElse(folder.toString()));
        if (gitFolder(folder).isEmpty()) {
            throw Refusal.badInput(folder + " is not a git repository; name a checkout");
        }
        PullRequestRemotes remotes = PullRequestRemotes.of(local, target, entry.remote());
        RemoteUrl base = remotes.base().url();
        if (base == null) {
            throw Refusal.badInput("the remote " + remotes.base().name()
                    + " names no project on a forge; set its URL, or name another as `remote` under `forges`");
        }
        URI site = URI.create(
                requireNonNullElse(entry.url(), base.site()).toString().replaceFirst("(/api/v[134])?/*$", ""));
        Client client = client(new Address(entry, site, base.pathOn(site)));
        Forge.Project project = client.forge().project();
        if (target == null) {
            // A fork can be set for the default branch alone.
            remotes = PullRequestRemotes.of(
                    local, project.defaultBranch(), remotes.base().name());
        }
        return new ConnectedForgeProject(
                client.forge(),
                project,
                site.getRawAuthority().toLowerCase(Locale.ROOT) + site.getRawPath() + "#" + project.id(),
                remotes.isFork() ? requireNonNull(remotes.push().url()).pathOn(site) : project.path(),
                entry,
                configured,
                site,
                repo,
                remotes,
                configured ? git(repo).withToken(site, client.token().require()) : git(repo),
                text(repo));
    }

    private Client client(Address address) {
        return clients.computeIfAbsent(address, this::newClient);
    }

    private Client newClient(Address address) {
        ForgeSettings.Kind kind = kindOf(address);
        SecretSource source = address.settings().token();
        ForgeToken token = source == null ? toolToken(kind, address) : ForgeToken.from(source, user::variables);
        URI site = address.site();
        Forge forge = switch (kind) {
            case GITEA -> new GiteaForge(http(site + "/api/v1", token, Duration.ZERO), address.path());
            case GITLAB -> new GitLabForge(http(site + "/api/v4", token, Duration.ZERO), address.path());
            case GITHUB -> {
                boolean server = !site.getHost().matches("(api\\.)?github\\.com|.*\\.ghe\\.com");
                String api = server
                        ? site + "/api/v3"
                        : "https://api." + site.getHost().replaceFirst("^api\\.", "");
                // GitHub asks for a second between writes.
                yield new GitHubForge(http(api, token, Duration.ofSeconds(1)), address.path(), server);
            }
        };
        return new Client(forge, token);
    }

    private ForgeToken toolToken(ForgeSettings.Kind kind, Address address) {
        return ForgeToken.ofTool(kind, address.site().getRawAuthority(), user::withoutAgentKeys);
    }

    private ForgeSettings.Kind kindOf(Address address) {
        String host = address.site().getHost();
        return Optional.ofNullable(address.settings().kind())
                .or(() -> Stream.of(ForgeSettings.Kind.values())
                        .filter(kind -> host.contains(kind.label()))
                        .findFirst())
                .or(() -> Stream.of(ForgeSettings.Kind.values())
                        .filter(kind -> toolToken(kind, address).find().isPresent())
                        .findFirst())
                .orElseThrow(() -> Refusal.badInput("neither gh nor glab is logged in to " + host
                        + "; log in, or give `kind` and `token` for this repository under `forges` in config.yaml"));
    }

    private synchronized ForgeHttp http(String api, ForgeToken token, Duration writePause) {
        if (http == null) {
            // A kept connection would mostly be stale by the next poll.
            http = vertx.createHttpClient(
                    new HttpClientOptions().setKeepAliveTimeout(2).setDecompressionSupported(true));
        }
        return new ForgeHttp(
                new ForgeTransport(http, user::withoutAgentKeys),
                URI.create(api),
                token,
                new ForgeRateLimiter(writePause, clock));
    }
}
