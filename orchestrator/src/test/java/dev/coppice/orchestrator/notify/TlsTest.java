package dev.coppice.orchestrator.notify;

import static org.assertj.core.api.Assertions.assertThat;

import com.icegreen.greenmail.util.GreenMail;
import dev.coppice.orchestrator.api.ChannelTestJson;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.PfxOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class TlsTest extends NotifierFixture {
    private static final String PASSWORD = "made-up";

    @Test
    void onlyATrustedCertificateForTheRightNameIsAccepted() throws Exception {
        String trusted = certificateForLoopbackAddress("trusted");
        Map<String, String> trust =
                Map.of("javax.net.ssl.trustStore", trusted, "javax.net.ssl.trustStorePassword", PASSWORD);
        GreenMail smtp = startMailServer();
        trust.forEach(System::setProperty);
        try {
            String entries = serve(smtp, trusted);
            configure(entries.replace("HOST", "127.0.0.1"));
            assertThat(notifier.test()).map(ChannelTestJson::error).containsExactly(null, null, null);

            configure(entries.replace("HOST", "localhost"));
            assertAllRefused();
            configure(serve(smtp, certificateForLoopbackAddress("unknown")).replace("HOST", "127.0.0.1"));
            assertAllRefused();
            assertThat(smtp.getReceivedMessages()).hasSize(2);
        } finally {
            smtp.stop();
            trust.keySet().forEach(System::clearProperty);
        }
    }

    /** Starts HTTPS, implicit TLS and STARTTLS receivers, and returns their channels. */
    private String serve(GreenMail smtp, String store) {
        PfxOptions certificate = new PfxOptions().setPath(store).setPassword(PASSWORD);
        int https = vertx.createHttpServer(new HttpServerOptions().setSsl(true).setKeyCertOptions(certificate))
                .exceptionHandler(refusedHandshake -> {})
                .requestHandler(request -> request.response().end())
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        return """
                - webhook: https://HOST:%d
                - email: {to: me@example.com, host: HOST, port: %d, tls: implicit}
                - email: {to: me@example.com, host: HOST, port: %d, user: me, password: right}
                """.formatted(https, tlsFront(smtp, certificate, true), tlsFront(smtp, certificate, false));
    }

    private void assertAllRefused() {
        assertThat(notifier.test())
                .hasSize(3)
                .allSatisfy(result -> assertThat(result.error()).contains("TLS handshake failed"));
    }

    /** GreenMail has no STARTTLS, so this greets and encrypts, and hands it the rest of the dialogue. */
    private int tlsFront(GreenMail smtp, PfxOptions certificate, boolean implicit) {
        NetClient client = vertx.createNetClient();
        Consumer<NetSocket> relay = front -> {
            front.pause();
            client.connect(smtp.getSmtp().getPort(), "127.0.0.1")
                    .onSuccess(back -> back.handler(greeting -> {
                        back.pipeTo(front);
                        front.pipeTo(back);
                    }));
        };
        return vertx.createNetServer(new NetServerOptions().setSsl(implicit).setKeyCertOptions(certificate))
                .exceptionHandler(refusedHandshake -> {})
                .connectHandler(front -> {
                    front.exceptionHandler(refusedHandshake -> {}).write("220 test ESMTP\r\n");
                    if (implicit) {
                        relay.accept(front);
                        return;
                    }
                    front.handler(line -> {
                        if (line.toString().startsWith("STARTTLS")) {
                            front.write("220 ready\r\n");
                            front.upgradeToSsl().onSuccess(secured -> relay.accept(front));
                        } else {
                            front.write("250-test\r\n250 STARTTLS\r\n");
                        }
                    });
                })
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
    }

    private String certificateForLoopbackAddress(String name) throws Exception {
        String store = home.resolve(name + ".p12").toString();
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        List<String> command = new ArrayList<>(List.of(keytool, "-keystore", store, "-storepass", PASSWORD));
        command.addAll(List.of("-genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1".split(" ")));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        return store;
    }
}
