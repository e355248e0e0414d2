package dev.coppice.orchestrator.notify;

import dev.coppice.orchestrator.config.channel.NotifyChannel;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.store.Outbox;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the user's channels that no server runs. It uses no database, which may be what fails. */
public final class ServerFailureNotifier {
    private static final Logger LOG = LoggerFactory.getLogger(ServerFailureNotifier.class);
    private static final String EVENT = "server_failed";
    private static final int MOST_TRIES = 5;

    private ServerFailureNotifier() {}

    /** Blocks until each channel has taken it, or has been tried for a while. */
    public static void send(Vertx vertx, Config config, Map<String, String> environment, String text)
            throws InterruptedException {
        ChannelSender sender = new ChannelSender(
                vertx,
                () -> environment,
                () -> config.linkBase("http://127.0.0.1:" + config.port()),
                Clock.systemUTC());
        Outbox.Event event = new Outbox.Event(UUID.randomUUID().toString(), EVENT, null, text, Instant.now());
        List<NotifyChannel> owed = new ArrayList<>(config.channels().stream()
                .filter(channel -> channel.wants(EVENT))
                .toList());
        for (int tries = 1; tries <= MOST_TRIES && !owed.isEmpty(); tries++) {
            Thread.sleep(
                    tries == 1 ? 0 : DeliveryRetryPolicy.pauseAfter(tries - 1).toMillis());
            for (NotifyChannel channel : List.copyOf(owed)) {
                try {
                    sender.send(channel.destination(), event);
                    owed.remove(channel);
                } catch (DeliveryException failure) {
                    LOG.warn("Cannot tell {} of the crashes: {}", channel.kind(), failure.getMessage());
                    if (failure.permanent()) {
                        owed.remove(channel);
                    }
                }
            }
        }
    }
}
