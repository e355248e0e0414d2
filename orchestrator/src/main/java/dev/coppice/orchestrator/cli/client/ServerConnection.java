package dev.coppice.orchestrator.cli.client;

import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.api.ShellVariablesRequest;
import dev.coppice.orchestrator.cli.render.Terminal;
import dev.coppice.orchestrator.cli.render.TerminalFormat;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.CoppiceFolders;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Reaches the server: starts it when needed, and finds it again when it dies or restarts. */
public final class ServerConnection {
    private static final int MOST_TRIES = 5;

    private final CoppiceFolders folders;
    private final Map<String, String> environment;
    private final Terminal terminal;
    private final UnixSocketHttp http;
    private @Nullable ServerInfo server;
    private boolean following;

    public ServerConnection(CoppiceFolders folders, Map<String, String> environment, Terminal terminal) {
        this.folders = folders;
        this.environment = environment;
        this.terminal = terminal;
        this.http = new UnixSocketHttp(folders.socket());
    }

    /** From now on, a server that the user stops is waited for and not started again. */
    public void follow() {
        following = true;
    }

    /** The running server, if any. Starts none. */
    public Optional<ServerInfo> probe() {
        try {
            return Optional.of(http.send("GET", "/server", null).orRefuse().as(ServerInfo.class));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    public ServerInfo server() {
        ServerInfo known = server;
        if (known == null) {
            known = probe().or(this::awaitRestart)
                    .orElseGet(() -> new ServerStarter(folders, environment).start(this::probe));
            ServerVersionCheck.requireCurrent(known);
            server = known;
            // A key goes with the rest of its shell, which says what provider it is for.
            if (!variables(known.missingVariables()).isEmpty()) {
                sendOnce("/environment", new ShellVariablesRequest(variables(known.wantedVariables())));
            }
        }
        return known;
    }

    private Optional<ServerInfo> awaitRestart() {
        StopMarker marker = new StopMarker(folders);
        if (!following || !marker.isSet()) {
            return Optional.empty();
        }
        terminal.progress("The server was stopped. Waiting until another command starts it; Ctrl-C leaves.");
        Optional<ServerInfo> found = probe();
        while (found.isEmpty() && marker.isSet()) {
            PollDelay.millis(250);
            found = probe();
        }
        return found;
    }

    /** Those of the user's variables that the server asks for with a task. */
    public Map<String, String> wantedVariables() {
        return variables(server().wantedVariables());
    }

    private Map<String, String> variables(List<String> names) {
        Map<String, String> found = new HashMap<>(environment);
        found.keySet().removeIf(name -> names.stream().noneMatch(wanted -> matches(wanted, name)));
        return found;
    }

    /** A wanted name may have one star in it. */
    private static boolean matches(String wanted, String name) {
        int star = wanted.indexOf('*');
        return star < 0
                ? wanted.equals(name)
                : name.startsWith(wanted.substring(0, star)) && name.endsWith(wanted.substring(star + 1));
    }

    /** A POST to the server that runs now. Empty if it has gone. */
    public Optional<HttpResponse> sendOnce(String route, @Nullable Object body) {
        try {
            return Optional.of(http.send("POST", route, body).orRefuse());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Sends a request that does no harm when it arrives twice. */
    HttpResponse send(String method, String route, @Nullable Object body) {
        return exchange(method, route, body, null, true);
    }

    /** Writes the answer's body to {@code sink} as it comes. It is not tried again, since a part may be written. */
    HttpResponse download(String route, OutputStream sink) {
        server();
        try {
            return http.send("GET", route, null, null, sink).orRefuse();
        } catch (IOException e) {
            throw Refusal.unavailable("the server went away before its answer was complete; try again");
        }
    }

    /** Queues tasks under an idempotency key, so that it can be sent again if the answer is lost. */
    HttpResponse submitOnce(String route, Object body) {
        // A key must differ from others but is no secret, and SecureRandom is slow to start.
        String key = "cli-" + System.currentTimeMillis() + "-" + Long.toHexString(new Random().nextLong());
        return exchange("POST", route, body, key, true);
    }

    /** Sends a request that queues work, which is repeated only when it cannot have arrived. */
    HttpResponse submit(String route, Object body) {
        return submit("POST", route, body);
    }

    HttpResponse submit(String method, String route, @Nullable Object body) {
        return exchange(method, route, body, null, false);
    }

    private HttpResponse exchange(
            String method, String route, @Nullable Object body, @Nullable String key, boolean repeatable) {
        for (int tries = 1; ; tries++) {
            server();
            try {
                return http.send(method, route, body, key, null).orRefuse();
            } catch (Refusal refusal) {
                if (tries >= MOST_TRIES || !new LoginConsentPrompt(folders.configFile(), terminal).settles(refusal)) {
                    throw refusal;
                }
            } catch (IOException e) {
                server = null;
                if (!repeatable && !(e instanceof UnixSocketHttp.NotListening)) {
                    throw Refusal.unavailable(
                            "the server went away before it answered; see in `coppice list` whether the work was queued before you try again");
                }
                if (tries >= (following ? 4 * MOST_TRIES : MOST_TRIES)) {
                    throw Refusal.unavailable("the server keeps going away (" + TerminalFormat.cause(e) + "); see "
                            + folders.serverLog());
                }
                PollDelay.millis(100);
            }
        }
    }
}
