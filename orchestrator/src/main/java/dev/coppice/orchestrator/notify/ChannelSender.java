package dev.coppice.orchestrator.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.config.channel.ChannelSecret;
import dev.coppice.orchestrator.config.channel.NotifyDestination;
import dev.coppice.orchestrator.config.command.ConfiguredCommandRunner;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.store.Outbox.Event;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tries once to send an event to a destination, in that destination's format. */
final class ChannelSender {
    private static final Duration COMMAND_LIMIT = Duration.ofSeconds(60);

    private static final Set<Integer> GONE = Set.of(410);
    /** A deleted or revoked hook. Discord bans an address that keeps calling one. */
    private static final Set<Integer> CHAT_HOOK_GONE = Set.of(401, 403, 404, 410);

    /** The text comes on stdin, since the JVM would recode arguments by its own locale. */
    private static final String NOTIFY_SEND = """
            IFS= read -r summary
            LC_ALL=C.UTF-8 notify-send --app-name=Coppice -- "$summary" "$(cat)"
            """;

    /** What webhooks and commands receive. */
    record Payload(
            String id,
            String event,
            @Nullable TaskJson task,
            String url,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String text) {}

    private final Supplier<Map<String, String>> environments;
    private final Supplier<String> baseUrl;
    private final Clock clock;
    private final HttpPoster http;
    private final Mailer mailer;

    ChannelSender(Vertx vertx, Supplier<Map<String, String>> environments, Supplier<String> baseUrl, Clock clock) {
        this.environments = environments;
        this.baseUrl = baseUrl;
        this.clock = clock;
        this.http = new HttpPoster(vertx, clock);
        this.mailer = new Mailer(vertx);
    }

    /** Blocks until the destination has accepted the event. */
    void send(NotifyDestination destination, Event event) throws DeliveryException, InterruptedException {
        try {
            send(destination, event, environments.get());
        } catch (Refusal refusal) {
            throw new DeliveryException(refusal.getMessage());
        } catch (RuntimeException e) {
            throw new DeliveryException(
                    "sending failed with " + e.getClass().getSimpleName() + "; `coppice notify test` may say more",
                    String.valueOf(e.getMessage()));
        }
    }

    void close() {
        http.close();
    }

    private void send(NotifyDestination destination, Event event, Map<String, String> environment)
            throws DeliveryException, InterruptedException {
        TaskJson task = event.task();
        String link = baseUrl.get() + (task == null ? "/" : "/tasks/" + task.id());
        String payload = Json.write(new Payload(event.id(), event.name(), task, link, event.text()));
        if (destination instanceof NotifyDestination.Webhook webhook) {
            ChannelSecret secret = webhook.secret();
            byte[] key = secret == null ? null : read(secret, environment, NotifyDestination.Webhook::signingKey);
            Map<String, String> headers = WebhookHeaders.of(event.id(), clock.instant(), payload, key);
            http.post(url(webhook.url(), environment), GONE, headers, payload, environment);
        } else if (destination instanceof NotifyDestination.Command command) {
            run("the command", command.script(), payload + "\n", environment);
        } else {
            sendText(destination, event.id(), NotificationText.of(event, link), environment);
        }
    }

    private void sendText(
            NotifyDestination destination, String id, NotificationText message, Map<String, String> environment)
            throws DeliveryException, InterruptedException {
        if (destination instanceof NotifyDestination.Desktop) {
            run("notify-send", NOTIFY_SEND, NotificationPayloads.desktop(message), environment);
        } else if (destination instanceof NotifyDestination.Ntfy ntfy) {
            sendToNtfy(ntfy, message, environment);
        } else if (destination instanceof NotifyDestination.Slack slack) {
            http.post(
                    url(slack.url(), environment),
                    CHAT_HOOK_GONE,
                    Map.of(),
                    NotificationPayloads.slack(message),
                    environment);
        } else if (destination instanceof NotifyDestination.Discord discord) {
            http.post(
                    withWaitParameter(url(discord.url(), environment)),
                    CHAT_HOOK_GONE,
                    Map.of(),
                    NotificationPayloads.discord(message),
                    environment);
        } else {
            mailer.send(((NotifyDestination.Mail) destination).settings(), id, message, environment);
        }
    }

    /** JSON goes to the server's root, with the topic inside. */
    private void sendToNtfy(NotifyDestination.Ntfy ntfy, NotificationText message, Map<String, String> environment)
            throws DeliveryException, InterruptedException {
        NotifyDestination.Ntfy.Topic topic = read(ntfy.url(), environment, NotifyDestination.Ntfy::topic);
        ChannelSecret token = ntfy.token();
        Map<String, String> headers = token == null
                ? Map.of()
                : Map.of("Authorization", "Bearer " + read(token, environment, ChannelSender::checkedToken));
        http.post(topic.server(), GONE, headers, NotificationPayloads.ntfy(message, topic.name()), environment);
    }

    private static String checkedToken(String token) {
        if (!token.matches("\\p{Graph}+")) {
            throw new IllegalArgumentException("the token is not one word; give the token alone");
        }
        return token;
    }

    /** Without this, Discord reports success for a message that it did not save. */
    private static URI withWaitParameter(URI url) {
        String query = url.getRawQuery() == null ? "" : url.getRawQuery();
        String others = query.replaceAll("(^|&)wait=[^&]*", "").replaceFirst("^&", "");
        return url.resolve(url.getRawPath() + "?" + (others.isEmpty() ? "" : others + "&") + "wait=true");
    }

    private static URI url(ChannelSecret secret, Map<String, String> environment) {
        return read(secret, environment, NotifyDestination::httpUrl);
    }

    private static <T> T read(ChannelSecret secret, Map<String, String> environment, Function<String, T> parser) {
        String value = secret.read(environment);
        try {
            return parser.apply(value);
        } catch (IllegalArgumentException e) {
            throw Refusal.badInput("from " + secret + ", " + e.getMessage());
        }
    }

    private static void run(String name, String script, String input, Map<String, String> environment)
            throws DeliveryException, InterruptedException {
        try {
            ConfiguredCommandRunner.Result result =
                    ConfiguredCommandRunner.run(script, environment, input.getBytes(UTF_8), COMMAND_LIMIT);
            if (result.exitCode() != 0) {
                String problem = result.exitCode() == 127
                        ? " was not found (exit code 127); install it or put it on PATH"
                        : " exited with code " + result.exitCode() + "; `coppice notify test` shows its errors";
                throw new DeliveryException(name + problem, new String(result.errors(), UTF_8));
            }
        } catch (TimeoutException e) {
            throw new DeliveryException(
                    name + " was killed after " + COMMAND_LIMIT.toSeconds() + " s; do slow work in the background");
        } catch (IOException e) {
            throw new DeliveryException(name + " could not start; check that sh and timeout are installed");
        }
    }
}
