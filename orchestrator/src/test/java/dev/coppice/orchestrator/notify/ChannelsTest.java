package dev.coppice.orchestrator.notify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.icegreen.greenmail.util.GreenMail;
import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.WebhookVerificationException;
import dev.coppice.orchestrator.api.ChannelTestJson;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.store.Outbox.Event;
import dev.coppice.worker.egress.CorporateProxySelector;
import jakarta.mail.internet.MimeMessage;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ChannelsTest extends NotifierFixture {
    private static final String LINK = "http://127.0.0.1:7420/tasks/12";
    private static final String MARKUP = "<!channel> @everyone ``` [x](y) \\074b>\r\nBcc: x@example.com \u001b[31mé";

    private static TaskJson unruly() {
        return Samples.task(task -> Samples.attempt(task.put("title", MARKUP)).put("reason", MARKUP));
    }

    private Request sendUnruly(String channels) throws Exception {
        configure(channels);
        emit("done", unruly(), "🌳\"&".repeat(3000));
        return request(0);
    }

    @Test
    void aMessageLeadsWithWarningsAndTheBestAttempt() {
        TaskJson task = Samples.task(json -> {
            var failed = Samples.attempt(json).deepCopy().put("id", "12.2").put("state", "timed_out");
            failed.put("reason", "out of\ntime").putNull("costUsd").putNull("check");
            failed.withArray("leakedSecrets").add("NPM_TOKEN");
            json.put("network", "host").withArray("attempts").insert(0, failed);
        });
        NotificationText message = NotificationText.of(new Event("id", "done", task, null, now), LINK);
        assertThat(message.title()).isEqualTo("Task 12 done: Fix login");
        assertThat(message.tone()).isEqualTo(NotificationText.Tone.ALARM);
        assertThat(message.body()).isEqualTo("""
                WARNING: secrets are in the commits; do not push: NPM_TOKEN

                WARNING: network is host, so the agent could reach this machine's services

                12.1 claude: done
                3 files +40 -7, check passed, cost $0.42
                Branch: coppice/12.1-fix-login

                12.2 claude: timed out
                Reason: out of time
                3 files +40 -7, check not run, cost unknown
                Branch: coppice/12.1-fix-login""");
    }

    @Test
    void theStandardWebhooksLibraryAcceptsTheSignature() throws Exception {
        String secret = "whsec_bWFkZS11cC1rZXktZm9yLXRoaXMtdGVzdA==";
        environment.put("KEY", secret);
        Request request = sendUnruly("[{webhook: ORIGIN/hook, secret: {env: KEY}}]");
        Map<String, List<String>> map = new HashMap<>();
        request.headers().forEach((name, value) -> map.put(name, List.of(value)));
        var headers = HttpHeaders.of(map, (name, value) -> true).map();

        new Webhook(secret).verify(request.body(), headers);
        assertThatThrownBy(() -> new Webhook(secret).verify(request.body() + " ", headers))
                .isInstanceOf(WebhookVerificationException.class);
        assertThat(request.headers().get("webhook-id"))
                .isEqualTo(request.json().get("id").asText());
    }

    @Test
    void ntfyGetsJsonAtItsRootWithinItsLimits() throws Exception {
        Request request = sendUnruly("[{ntfy: ORIGIN/push/my-topic, token: tk_made_up}]");
        JsonNode json = request.json();
        assertThat(request.uri()).isEqualTo("/push/");
        assertThat(request.headers().get("Authorization")).isEqualTo("Bearer tk_made_up");
        assertThat(json.get("topic").asText()).isEqualTo("my-topic");
        assertThat(json.get("click").asText()).isEqualTo(LINK);
        assertThat(json.get("message").asText().getBytes(UTF_8)).hasSizeBetween(2000, 4096);
        assertThat(request.body().getBytes(UTF_8)).hasSizeLessThan(8192);
    }

    @Test
    void slackGetsEscapedPlainText() throws Exception {
        Request request = sendUnruly("[{slack: ORIGIN/services/T/B/x}]");
        JsonNode json = request.json();
        assertThat(request.body()).doesNotContain("<!channel>").contains("&lt;!channel&gt;");
        assertThat(json.get("mrkdwn").asBoolean(true)).isFalse();
        assertThat(json.at("/blocks/1/text/type").asText()).isEqualTo("plain_text");
        assertThat(json.at("/blocks/1/text/text").asText()).hasSizeBetween(2000, 3000);
        assertThat(json.at("/blocks/2/text/text").asText()).isEqualTo("<" + LINK + "|Open in Coppice>");
    }

    @Test
    void discordGetsOneCodeBlockAndNoMentions() throws Exception {
        Request request = sendUnruly("[{discord: 'ORIGIN/api/webhooks/1/x?wait=false&thread_id=7'}]");
        String content = request.json().get("content").asText();
        assertThat(request.uri()).isEqualTo("/api/webhooks/1/x?thread_id=7&wait=true");
        assertThat(request.json().get("allowed_mentions")).hasToString("{\"parse\":[]}");
        assertThat(content).hasSizeLessThanOrEqualTo(2000).matches("```\n[^`]+…\n```\n<" + LINK + ">");
    }

    @Test
    void theDesktopGetsTextAsArgumentsWithMarkupEscaped() throws Exception {
        Files.writeString(home.resolve("notify-send"), "#!/bin/sh\nprintf '%s\\0' \"$@\" > arguments\n");
        Files.setPosixFilePermissions(home.resolve("notify-send"), PosixFilePermissions.fromString("rwx------"));
        configure("[{desktop: true}]");
        emit("done", unruly(), null);
        awaitNothingOwed();
        String[] arguments = Files.readString(home.resolve("arguments")).split("\0");
        assertThat(arguments).hasSize(4).startsWith("--app-name=Coppice", "--");
        assertThat(arguments[2]).startsWith("Task 12 done: ").endsWith("é");
        assertThat(arguments[3]).contains("&lt;!channel&gt;", "\\\\074b&gt;").endsWith(LINK);
    }

    @Test
    void mailArrivesAsPlainTextAndBadSettingsAreExplained() throws Exception {
        GreenMail smtp = startMailServer();
        try {
            String entry = "- email: {to: me@example.com, host: 127.0.0.1, port: "
                    + smtp.getSmtp().getPort() + ", user: me, %s}\n";
            configure(entry.formatted("tls: none, password: wrong") + entry.formatted("password: right"));
            assertThat(notifier.test())
                    .map(ChannelTestJson::error)
                    .satisfiesExactly(
                            error -> assertThat(error).contains("check user"),
                            error -> assertThat(error).contains("offers no STARTTLS"));

            configure(entry.formatted("tls: none, password: {command: echo right}"));
            emit("done", unruly(), "first\n.\nQUIT");
            awaitNothingOwed();
            assertThat(smtp.getReceivedMessages()).hasSize(1);
            MimeMessage mail = smtp.getReceivedMessages()[0];
            assertThat(mail.getSubject()).startsWith("Task 12 done: ").endsWith("Bcc: x@example.com é");
            assertThat(mail.getHeader("Bcc")).isNull();
            assertThat(mail.getMessageID()).endsWith("@coppice.invalid>");
            assertThat(mail.getContentType()).startsWith("text/plain");
            assertThat((String) mail.getContent()).contains("QUIT", "cost $0.42", LINK);
        } finally {
            smtp.stop();
        }
    }

    @Test
    void aProxyCarriesWhatIsNotExempt() throws Exception {
        environment.put("HTTP_PROXY", origin.replace("//", "//me:pw@"));
        Request request = sendUnruly("[{webhook: 'http://hooks.invalid/a?b=c'}]");
        assertThat(request.uri()).isEqualTo("http://hooks.invalid/a?b=c");
        assertThat(request.headers().get("Proxy-Authorization")).isEqualTo("Basic bWU6cHc=");

        Map<String, String> variables =
                Map.of("HTTPS_PROXY", "proxy.invalid:3128", "no_proxy", "a.invalid:8, .b.invalid");
        for (String host : List.of("a.invalid", "xb.invalid")) {
            assertThat(CorporateProxySelector.forUrl(URI.create("https://" + host), variables))
                    .isPresent();
        }
        for (String host : List.of("a.invalid:8", "b.invalid", "x.b.invalid", "localhost", "[::1]")) {
            assertThat(CorporateProxySelector.forUrl(URI.create("https://" + host), variables))
                    .isEmpty();
        }
    }
}
