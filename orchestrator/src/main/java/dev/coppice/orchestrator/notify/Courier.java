package dev.coppice.orchestrator.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.config.Destination;
import dev.coppice.orchestrator.config.Secret;
import dev.coppice.orchestrator.config.UserCommand;
import dev.coppice.orchestrator.store.Outbox.Event;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes one try at taking an event to a destination, in that destination's format. */
final class Courier {
    private static final Duration COMMAND_LIMIT = Duration.ofSeconds(60);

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

    Courier(Vertx vertx, Supplier<Map<String, String>> environments, Supplier<String> baseUrl, Clock clock) {
        this.environments = environments;
        this.baseUrl = baseUrl;
        this.clock = clock;
        this.http = new HttpPoster(vertx, clock);
        this.mailer = new Mailer(vertx);
    }

    /** Blocks until the destination has taken the event. */
    void send(Destination destination, Event event) throws Undelivered, InterruptedException {
        try {
            send(destination, event, environments.get());
        } catch (Refusal refusal) {
            throw new Undelivered(refusal.getMessage());
        } catch (RuntimeException e) {
            throw new Undelivered(
                    "sending failed with " + e.getClass().getSimpleName() + "; `coppice notify test` may say more",
                    String.valueOf(e.getMessage()));
        }
    }

    void close() {
        http.close();
    }

    private void send(Destination destination, Event event, Map<String, String> environment)
            throws Undelivered, InterruptedException {
        TaskJson task = event.task();
        String link = baseUrl.get() + (task == null ? "/" : "/tasks/" + task.id());
        String payload = Json.write(new Payload(event.id(), event.name(), task, link, event.text()));
        if (destination instanceof Destination.Webhook webhook) {
            Secret secret = webhook.secret();
            byte[] key = secret == null ? null : read(secret, environment, Destination.Webhook::signingKey);
            Map<String, String> headers = WebhookHeaders.of(event.id(), clock.instant(), payload, key);
            http.post(url(webhook.url(), environment), headers, payload, environment);
        } else if (destination instanceof Destination.Command command) {
            run("the command", command.script(), payload + "\n", environment);
        } else {
            tell(destination, event.id(), Message.of(event, link), environment);
        }
    }

    private void tell(Destination destination, String id, Message message, Map<String, String> environment)
            throws Undelivered, InterruptedException {
        if (destination instanceof Destination.Desktop) {
            run("notify-send", NOTIFY_SEND, Formats.desktop(message), environment);
        } else if (destination instanceof Destination.Ntfy ntfy) {
            publish(ntfy, message, environment);
        } else if (destination instanceof Destination.Slack slack) {
            http.post(url(slack.url(), environment), Map.of(), Formats.slack(message), environment);
        } else if (destination instanceof Destination.Discord discord) {
            http.post(confirmed(url(discord.url(), environment)), Map.of(), Formats.discord(message), environment);
        } else {
            mailer.send(((Destination.Mail) destination).settings(), id, message, environment);
        }
    }

    /** JSON goes to the server's root, with the topic inside. */
    private void publish(Destination.Ntfy ntfy, Message message, Map<String, String> environment)
            throws Undelivered, InterruptedException {
        Destination.Ntfy.Topic topic = read(ntfy.url(), environment, Destination.Ntfy::topic);
        Secret token = ntfy.token();
        Map<String, String> headers =
                token == null ? Map.of() : Map.of("Authorization", "Bearer " + read(token, environment, Courier::word));
        http.post(topic.server(), headers, Formats.ntfy(message, topic.name()), environment);
    }

    private static String word(String token) {
        if (!token.matches("\\p{Graph}+")) {
            throw new IllegalArgumentException("the token is not one word; give the token alone");
        }
        return token;
    }

    /** Without this, Discord reports success for a message that it did not save. */
    private static URI confirmed(URI url) {
        String query = url.getRawQuery() == null ? "" : url.getRawQuery();
        String others = query.replaceAll("(^|&)wait=[^&]*", "").replaceFirst("^&", "");
        return url.resolve(url.getRawPath() + "?" + (others.isEmpty() ? "" : others + "&") + "wait=true");
    }

    private static URI url(Secret secret, Map<String, String> environment) {
        return read(secret, environment, Destination::httpUrl);
    }

    private static <T> T read(Secret secret, Map<String, String> environment, Function<String, T> parser) {
        String value = secret.read(environment);
        try {
            return parser.apply(value);
        } catch (IllegalArgumentException e) {
            throw Refusal.badInput("from " + secret + ", " + e.getMessage());
        }
    }

    private static void run(String name, String script, String input, Map<String, String> environment)
            throws Undelivered, InterruptedException {
        try {
            UserCommand.Result result = UserCommand.run(script, environment, input.getBytes(UTF_8), COMMAND_LIMIT);
            if (result.exitCode() != 0) {
                String problem = result.exitCode() == 127
                        ? " was not found (exit code 127); install it or put it on PATH"
                        : " exited with code " + result.exitCode() + "; `coppice notify test` shows its errors";
                throw new Undelivered(name + problem, new String(result.errors(), UTF_8));
            }
        } catch (TimeoutException e) {
            throw new Undelivered(
                    name + " was killed after " + COMMAND_LIMIT.toSeconds() + " s; do slow work in the background");
        } catch (IOException e) {
            throw new Undelivered(name + " could not start; check that sh and timeout are installed");
        }
    }
}
