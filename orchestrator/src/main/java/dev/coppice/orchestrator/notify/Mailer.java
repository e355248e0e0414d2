package dev.coppice.orchestrator.notify;

import dev.coppice.orchestrator.config.channel.ChannelSecret;
import dev.coppice.orchestrator.config.channel.EmailSettings;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.ext.mail.LoginOption;
import io.vertx.ext.mail.MailClient;
import io.vertx.ext.mail.MailConfig;
import io.vertx.ext.mail.MailMessage;
import io.vertx.ext.mail.SMTPException;
import io.vertx.ext.mail.StartTLSOptions;
import java.util.Map;

/** Sends a message as a plain-text e-mail. */
final class Mailer {
    private final Vertx vertx;

    Mailer(Vertx vertx) {
        this.vertx = vertx;
    }

    /** Blocks until the server has accepted it. The id lets a mailbox drop a repeat. */
    void send(EmailSettings settings, String id, NotificationText message, Map<String, String> environment)
            throws DeliveryException, InterruptedException {
        MailMessage mail = new MailMessage()
                .setFrom(settings.from())
                .setTo(settings.to())
                // A mail reader would decode =?...?= into any characters at all.
                .setSubject(message.title().replace("=?", "= ?"))
                .setText(message.body() + "\n\n" + message.link() + "\n")
                .addHeader("Message-ID", "<" + id + "@coppice.invalid>")
                .addHeader("Auto-Submitted", "auto-generated");
        MailClient client = MailClient.create(vertx, config(settings, environment));
        try {
            DeliveryTimeout.await(
                    client.sendMail(mail).recover(failure -> Future.failedFuture(asDeliveryFailure(failure))));
        } finally {
            client.close();
        }
    }

    /** Set no hostname verification algorithm here: given one, the client stops checking the certificate's name. */
    private static MailConfig config(EmailSettings settings, Map<String, String> environment) {
        MailConfig config = new MailConfig()
                .setHostname(settings.host())
                .setPort(settings.port())
                .setSsl(settings.tls() == EmailSettings.Tls.IMPLICIT)
                .setStarttls(
                        settings.tls() == EmailSettings.Tls.STARTTLS
                                ? StartTLSOptions.REQUIRED
                                : StartTLSOptions.DISABLED)
                .setKeepAlive(false)
                // Left alone, the client first offers the password as an OAuth token, which counts as a failed login.
                .setAuthMethods("PLAIN LOGIN CRAM-MD5")
                .setLogin(LoginOption.DISABLED);
        config.setIdleTimeout((int) DeliveryTimeout.LIMIT.toSeconds());
        ChannelSecret password = settings.password();
        if (password != null) {
            config.setLogin(LoginOption.REQUIRED).setUsername(settings.user()).setPassword(password.read(environment));
        }
        return config;
    }

    private static Throwable asDeliveryFailure(Throwable failure) {
        String reply = String.valueOf(failure.getMessage());
        if (failure instanceof SMTPException refusal) {
            String fix = switch (refusal.getReplyCode()) {
                case 530, 534, 535 -> "check user and password";
                case 550, 551, 553 -> "check to and from";
                default -> "`coppice notify test` shows its words";
            };
            return new DeliveryException("the mail server answered " + refusal.getReplyCode() + "; " + fix, reply);
        }
        if (reply.contains("STARTTLS")) {
            return new DeliveryException("the mail server offers no STARTTLS; check port and tls", reply);
        }
        return reply.contains("AUTH")
                ? new DeliveryException("cannot log in; check user, password and tls", reply)
                : failure;
    }
}
