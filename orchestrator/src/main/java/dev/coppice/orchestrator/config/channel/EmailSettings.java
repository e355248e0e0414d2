package dev.coppice.orchestrator.config.channel;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.coppice.orchestrator.config.rule.MustParseAs;
import dev.coppice.orchestrator.config.rule.Range;
import dev.coppice.orchestrator.config.rule.Required;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The recipients of an {@code email} channel, and the SMTP server that takes its mail. */
public record EmailSettings(
        List<String> to,
        String from,
        String host,
        int port,
        Tls tls,
        @Nullable String user,
        @Nullable ChannelSecret password) {
    private static final Pattern ADDRESS = Pattern.compile("[\\w.!#$%&'*+/=?^`{|}~-]+@[A-Za-z0-9.-]+");

    /** How the connection is encrypted, and the port that is usual for it. */
    public enum Tls {
        STARTTLS(587),
        IMPLICIT(465),
        NONE(25);

        private final int port;

        Tls(int port) {
            this.port = port;
        }
    }

    /** The keys of {@code email}, as they are written. */
    record Keys(
            @JsonPropertyDescription("The recipients.")
            @Required
            @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
            @Nullable
            List<String> to,

            @JsonPropertyDescription("The sender; by default the first recipient.") @Nullable
            String from,

            @JsonPropertyDescription("The SMTP server.") @Required @Nullable
            String host,

            @JsonPropertyDescription("By default 587, 465 or 25, by tls.") @Range(min = 1, max = 65_535) @Nullable
            Integer port,

            @JsonPropertyDescription("How the connection is encrypted.") @MustParseAs(Tls.class) @Nullable
            String tls,

            @JsonPropertyDescription("The login.") @Nullable String user,

            @JsonPropertyDescription("Its password.") @Nullable
            ChannelSecret password) {}

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static EmailSettings of(Keys keys) {
        List<String> to = keys.to();
        String host = keys.host();
        Integer port = keys.port();
        if (to == null
                || to.isEmpty()
                || host == null
                || !host.matches("[\\w.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*")) {
            throw new IllegalArgumentException(
                    "email needs a recipient and a host name; write {to: me@example.com, host: smtp.example.com}");
        }
        String sender = Objects.requireNonNullElse(keys.from(), to.get(0));
        if (!isAddress(sender) || !to.stream().allMatch(EmailSettings::isAddress)) {
            throw new IllegalArgumentException(
                    "email has a bad address in to or from; write each as me@example.com, and several as a list");
        }

        if ((keys.user() == null) != (keys.password() == null)) {
            throw new IllegalArgumentException("email has only one of user and password; give both or neither");
        }
        Tls mode = tlsOf(keys.tls(), port);
        if (mode == Tls.NONE && keys.password() != null && !host.matches("localhost|127(\\.\\d+){3}|::1")) {
            throw new IllegalArgumentException("email would send its password unencrypted; use tls: starttls");
        }
        return new EmailSettings(
                List.copyOf(to), sender, host, port == null ? mode.port : port, mode, keys.user(), keys.password());
    }

    private static boolean isAddress(@Nullable String address) {
        return address != null && ADDRESS.matcher(address).matches();
    }

    private static Tls tlsOf(@Nullable String name, @Nullable Integer port) {
        if (name == null) {
            return port != null && port == Tls.IMPLICIT.port ? Tls.IMPLICIT : Tls.STARTTLS;
        }

        return Tls.valueOf(name.toUpperCase(Locale.ROOT));
    }
}
