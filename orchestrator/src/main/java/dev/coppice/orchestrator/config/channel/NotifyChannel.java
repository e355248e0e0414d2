package dev.coppice.orchestrator.config.channel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toUnmodifiableSet;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.coppice.orchestrator.config.rule.MustParseAs;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One entry of the {@code notify:} list: a destination, and the events that it wants. */
public final class NotifyChannel {
    private static final String DIGEST = "digest";

    /** What a channel can ask for. */
    enum Event {
        DONE,
        NO_CHANGES,
        CHECK_FAILED,
        PLANNED,
        FAILED,
        TIMED_OUT,
        OVER_BUDGET,
        CANCELLED,
        INTERRUPTED,
        WAITING,
        PAUSED,
        SCHEDULE_FAILED,
        SERVER_FAILED,
        LANDED,
        DIGEST
    }

    /** The keys of an entry, as they are written. */
    record Keys(
            @JsonPropertyDescription("A URL to POST JSON to.") @Nullable
            ChannelSecret webhook,

            @JsonPropertyDescription("Signs the webhook.") @Nullable
            ChannelSecret secret,

            @JsonPropertyDescription("A shell command that gets JSON on stdin. It runs on the host.") @Nullable
            String command,

            @JsonPropertyDescription("A desktop notification.") @Nullable
            Boolean desktop,

            @JsonPropertyDescription("An ntfy topic's URL.") @Nullable
            ChannelSecret ntfy,

            @JsonPropertyDescription("The access token for ntfy.") @Nullable
            ChannelSecret token,

            @JsonPropertyDescription("An incoming webhook URL.") @Nullable
            ChannelSecret slack,

            @JsonPropertyDescription("A webhook URL.") @Nullable
            ChannelSecret discord,

            @JsonPropertyDescription("Plain-text mail.") @Nullable
            EmailSettings email,

            @JsonPropertyDescription("The events to send; by default all but digest.")
            @MustParseAs(Event.class)
            @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
            @Nullable
            List<String> events,

            @JsonPropertyDescription("Also send a digest when the queue has drained.") @Nullable
            Boolean digest) {}

    private record Choice(String kind, NotifyDestination destination, String identity) {}

    private final Choice choice;
    private final @Nullable List<String> events;
    private final boolean digest;
    private final Set<String> variables;

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    NotifyChannel(Keys keys) {
        List<Choice> choices = choices(keys);
        if (choices.size() != 1) {
            throw new IllegalArgumentException("a notify entry needs exactly one of webhook, command, desktop: true,"
                    + " ntfy, slack, discord and email; start each with its own dash");
        }
        if ((keys.secret() != null && keys.webhook() == null) || (keys.token() != null && keys.ntfy() == null)) {
            throw new IllegalArgumentException("secret is only for webhook, and token only for ntfy; remove it");
        }
        choice = choices.get(0);
        events = keys.events();
        digest = Boolean.TRUE.equals(keys.digest()) || (events != null && events.contains(DIGEST));
        variables = Stream.of(
                        keys.webhook(),
                        keys.secret(),
                        keys.ntfy(),
                        keys.token(),
                        keys.slack(),
                        keys.discord(),
                        keys.email() == null ? null : keys.email().password())
                .filter(Objects::nonNull)
                .map(ChannelSecret::variable)
                .filter(Objects::nonNull)
                .collect(toUnmodifiableSet());
    }

    private static List<Choice> choices(Keys keys) {
        return Stream.of(
                        Optional.ofNullable(keys.webhook())
                                .map(url -> new Choice(
                                        "webhook", new NotifyDestination.Webhook(url, keys.secret()), url.identity())),
                        Optional.ofNullable(keys.command())
                                .map(script -> new Choice("command", new NotifyDestination.Command(script), script)),
                        Optional.ofNullable(keys.desktop())
                                .filter(on -> on)
                                .map(on -> new Choice("desktop", new NotifyDestination.Desktop(), "")),
                        Optional.ofNullable(keys.ntfy())
                                .map(url -> new Choice(
                                        "ntfy", new NotifyDestination.Ntfy(url, keys.token()), url.identity())),
                        Optional.ofNullable(keys.slack())
                                .map(url -> new Choice("slack", new NotifyDestination.Slack(url), url.identity())),
                        Optional.ofNullable(keys.discord())
                                .map(url -> new Choice("discord", new NotifyDestination.Discord(url), url.identity())),
                        Optional.ofNullable(keys.email())
                                .map(mail -> new Choice(
                                        "email", new NotifyDestination.Mail(mail), String.join(",", mail.to()))))
                .flatMap(Optional::stream)
                .toList();
    }

    /** The key that chose the destination, such as {@code slack}. */
    public String kind() {
        return choice.kind();
    }

    public NotifyDestination destination() {
        return choice.destination();
    }

    /** A hash of the address. It stays the same when the entry moves or its filter or password changes. */
    public String key() {
        return UUID.nameUUIDFromBytes((kind() + "\0" + choice.identity()).getBytes(UTF_8))
                .toString();
    }

    public boolean wants(String event) {
        return event.equals(DIGEST)
                ? digest
                : events == null
                        || events.contains(event)
                        || (Set.of("schedule_failed", "server_failed").contains(event) && events.contains("failed"));
    }

    /** The environment variables that its secrets come from. */
    public Set<String> variables() {
        return variables;
    }
}
