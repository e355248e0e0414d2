package dev.coppice.worker.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.coppice.worker.packages.UserRegistrySettings;
import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.RegistryAccess;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProxyTest extends EgressFixture {
    @Test
    void forwardsPlainRequestsOnOneConnection() throws IOException {
        open(NetworkMode.PUBLIC);
        RawHttpClient wire = wire();

        wire.request("PUT http://Site.Test/a?b=c", "body", "Proxy-Authorization: x", "Authorization: own");
        assertThat(wire.answer().body()).isEqualTo("hello");
        assertThat(wire.request("POST http://127.0.0.1:81/", "body").answer().status())
                .isEqualTo(403);
        assertThat(wire.request("HEAD http://site.test/", "").head()).contains("200");
        assertThat(wire.request("GET http://site.test:8080", "").answer().body())
                .isEqualTo("hello");

        assertThat(seen).extracting(Seen::uri).containsExactly("/a?b=c", "/", "/");
        assertThat(seen.get(0).body()).isEqualTo("body");
        assertThat(seen.get(0).header("host")).isEqualTo("site.test");
        assertThat(seen.get(0).header("authorization")).isEqualTo("own");
        assertThat(seen.get(0).request().headers().names()).doesNotContain("Proxy-Authorization", "x-api-key");
        assertThat(listener.reached).containsExactly("site.test", "site.test", "site.test:8080");
        assertThat(listener.refused).containsExactly("127.0.0.1:81");
    }

    @Test
    void tunnelsToTheAddressThatItJudgedAfterOneLookUp() throws IOException {
        network.name("mixed.test", "10.0.0.1", PUBLIC);
        serveRaw(PUBLIC, peer -> peer.handler(peer::write).write("server first;"));
        open(NetworkMode.PUBLIC);
        RawHttpClient wire = wire();

        assertThat(wire.request("CONNECT mixed.test:443", "").head()).contains(" 200 ");

        assertThat(wire.read(13)).isEqualTo("server first;");
        assertThat(wire.send("\0\1echo").read(6)).isEqualTo("\0\1echo");
        assertThat(network.resolved).containsExactly("mixed.test");
        assertThat(network.dialled).containsExactly(PUBLIC + ":443");
        assertThat(listener.reached).containsExactly("mixed.test");
    }

    @Test
    void deliversAllThatAServerSentBeforeItClosed() throws IOException {
        String payload = "x".repeat(3_000_000);
        serveRaw(PUBLIC, peer -> peer.end(Buffer.buffer(payload)));
        open(NetworkMode.PUBLIC);
        RawHttpClient wire = wire();

        wire.request("CONNECT site.test:443", "").head();

        assertThat(wire.rest().length()).isEqualTo(payload.length());
    }

    @Test
    void passesOnAnAnswerThatEndsWithItsConnection() throws IOException {
        serveRaw(PUBLIC, peer -> peer.handler(ignored -> peer.end(Buffer.buffer("HTTP/1.0 200 OK\r\n\r\nold"))));
        open(NetworkMode.PUBLIC);

        assertThat(ask("GET http://site.test/").body()).isEqualTo("old");
        assertThat(wire().send("GET http://site.test/ HTTP/1.0\r\n\r\n").rest()).endsWith("\r\n\r\nold");
    }

    @Test
    void forwardsToAnIpv6Address() throws IOException {
        open(NetworkMode.PUBLIC);

        assertThat(ask("GET http://[2600:0::1]:8080/").body()).isEqualTo("hello");
        assertThat(seen.get(0).header("host")).isEqualTo("[2600::1]:8080");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "localhost",
                "LOCALHOST.",
                "127.0.0.1",
                "127.1",
                "0",
                "2130706433",
                "0x7f000001",
                "0177.0.0.1",
                "010.010.010.010",
                "[::1]",
                "[::]",
                "[::ffff:127.0.0.1]",
                "[::ffff:a00:1]",
                "[fe80::1%25eth0]",
                "lan.test",
                "own.test"
            })
    void refusesWhatIsNotPublicHoweverItIsSpelled(String host) throws IOException {
        network.name("lan.test", "192.168.1.1", "fd00::1");
        network.name("own.test", "2600::5");
        network.links.add(SystemHostNetwork.link(FakeNetwork.address("2600::1"), 128));
        open(NetworkMode.PUBLIC);

        assertThat(ask("CONNECT " + host + ":443").status()).isEqualTo(403);
        assertThat(ask("GET http://site.test@" + host + "/").body()).contains("--allow");

        assertThat(network.dialled).isEmpty();
        assertThat(network.resolved).isSubsetOf("lan.test", "own.test");
        assertThat(listener.refused).hasSize(2);
    }

    @Test
    void judgesANameAfreshForEachRequest() throws IOException {
        open(NetworkMode.PUBLIC);
        RawHttpClient wire = wire();
        assertThat(wire.request("GET http://site.test/", "").answer().status()).isEqualTo(200);

        network.name("site.test", "127.0.0.1");

        assertThat(wire.request("GET http://site.test/", "").answer().body()).endsWith("--allow site.test:80\n");
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "ALLOWLIST"})
    void neverResolvesANameThatIsNotAllowed(NetworkMode mode) throws IOException {
        open(mode, "site.test");

        RawHttpClient.Answer answer = ask("CONNECT data.leak.test:443");
        assertThat(answer.status()).isEqualTo(403);
        assertThat(answer.body()).endsWith("--allow data.leak.test\n");
        assertThat(answer.head()).contains("--allow data.leak.test");
        assertThat(ask("GET http://site.test:81/").body()).endsWith("--allow site.test:81\n");
        assertThat(network.resolved).isEmpty();
        assertThat(listener.refused).containsExactly("data.leak.test", "site.test:81");

        assertThat(ask("GET http://site.test/").body()).isEqualTo("hello");
    }

    @ParameterizedTest
    @CsvSource({
        "db.lan.test:5432, db.lan.test:5432, 200",
        "db.lan.test, db.lan.test:443, 403",
        "*.lan.test:5432, db.lan.test:5432, 403",
        "*.test:5432, site.test:5432, 200",
        "localhost:5432, 127.0.0.1:5432, 200",
        "127.0.0.1:5432, [::1]:5432, 200",
        "[::1]:5432, localhost:5432, 200",
        "localhost:5432, localhost:5433, 403",
        "localhost:5432, 127.0.0.2:5432, 403",
        "localhost, localhost:80, 403"
    })
    void onlyAnExactServiceMayBePrivate(String entry, String target, int status) throws IOException {
        network.name("db.lan.test", "10.0.0.7");
        open(NetworkMode.NONE, entry);

        assertThat(ask("CONNECT " + target).status()).isEqualTo(status);
        assertThat(network.dialled).hasSize(status == 200 ? 1 : 0);
    }

    @Test
    void triesTheNextAddressWhenOneFails() throws IOException {
        network.name("two.test", "2600::1", PUBLIC);
        try (Socket boundButDeaf = new Socket()) {
            boundButDeaf.bind(new InetSocketAddress("127.0.0.1", 0));
            network.portByAddress.put("2600::1", boundButDeaf.getLocalPort());
            open(NetworkMode.PUBLIC);

            assertThat(ask("GET http://two.test/").body()).isEqualTo("hello");
            assertThat(ask("CONNECT [2600::1]:443").body()).contains("Cannot reach", "refused");
        }
    }

    @Test
    void aNameThatDoesNotResolveIsAFailureAndNotARefusal() throws IOException {
        open(NetworkMode.PUBLIC);

        assertThat(ask("CONNECT unknown.test:443").status()).isEqualTo(502);
        assertThat(listener.refused).isEmpty();
        assertThat(listener.reached).isEmpty();
    }

    @Test
    void reportsAStrangeHostAsShortPlainText() throws IOException {
        open(NetworkMode.PUBLIC);

        ask("CONNECT <b>\u00e9$(x)" + "a".repeat(5000) + ":443");

        assertThat(listener.refused).singleElement().asString().matches("[a-z?]{100}");
    }

    @Test
    void boundsTunnelsAndKeepsRoomForTheModel() throws IOException {
        open(NetworkMode.PUBLIC);
        egress.serveModel(true);
        RawHttpClient last = null;
        for (int i = 0; i < FilteringProxy.MOST_AT_ONCE; i++) {
            last = wire();
            assertThat(last.request("CONNECT site.test:443", "").head()).contains(" 200 ");
        }

        assertThat(ask("CONNECT site.test:443").status()).isEqualTo(503);
        assertThat(askModel().status()).isEqualTo(200);

        last.close();
        RawHttpClient again = wire();
        await().until(() -> again.request("GET http://site.test/", "").answer().status() == 200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"site.test:80", "mirror.test:4873"})
    void aClosedTunnelMakesRoomForTheNext(String target) throws IOException {
        Path home = socket.getParent();
        Files.writeString(
                home.resolve(".npmrc"), "registry=http://mirror.test:4873/\n//mirror.test:4873/:_authToken=made-up\n");
        network.name("mirror.test", "10.0.0.9");
        registries =
                new RegistryAccess(UserRegistrySettings.read(home, Map.of()).registries(), null);
        open(NetworkMode.PUBLIC);
        egress.serveModel(true);

        for (int i = 0; i < EgressServer.MOST_CONNECTIONS + 10; i++) {
            try (RawHttpClient wire = wire()) {
                assertThat(wire.request("CONNECT " + target, "").head()).contains(" 200 ");
                wire.send("GET / HTTP/1.1\r\nHost: " + target + "\r\n\r\n");
                assertThat(wire.answer().body()).isEqualTo("hello");
            }
        }

        assertThat(askModel().status()).isEqualTo(200);
    }

    @Test
    void noWayOfEndingATunnelKeepsItsPlace() throws IOException {
        serveRaw(PUBLIC, peer -> peer.handler(bytes -> peer.close()));
        open(NetworkMode.PUBLIC);
        for (int i = 0; i < 20; i++) {
            try (RawHttpClient impatient = wire();
                    RawHttpClient dropped = wire();
                    RawHttpClient refused = wire()) {
                impatient.request("CONNECT site.test:443", "");
                dropped.request("CONNECT site.test:443", "").head();
                assertThat(dropped.send("bye").rest()).isEmpty();
                assertThat(refused.request("CONNECT 127.0.0.1:81", "").head()).contains(" 403 ");
            }
        }

        for (int i = 0; i < EgressServer.MOST_CONNECTIONS; i++) {
            await().pollDelay(Duration.ZERO)
                    .pollInSameThread()
                    .ignoreExceptions()
                    .until(() -> ask("GET /").status() == 503);
        }
    }

    @Test
    void openTunnelsCountAmongTheConnections() throws IOException {
        open(NetworkMode.PUBLIC);
        assertThat(wire().request("CONNECT site.test:443", "").head()).contains(" 200 ");
        for (int i = 1; i < EgressServer.MOST_CONNECTIONS; i++) {
            assertThat(ask("GET /").status()).isEqualTo(503);
        }

        assertThat(wire().rest()).isEmpty();
    }

    @Test
    void boundsIdleConnections() throws IOException {
        open(NetworkMode.NONE);
        for (int i = 0; i < EgressServer.MOST_CONNECTIONS; i++) {
            assertThat(ask("GET /").status()).isEqualTo(503);
        }

        assertThat(wire().rest()).isEmpty();
    }

    @Test
    void closingCutsATunnelWhoseClientHasStoppedReading() throws IOException {

        AtomicBoolean closed = new AtomicBoolean();
        serveRaw(
                PUBLIC,
                peer -> peer.closeHandler(ignored -> closed.set(true)).write(Buffer.buffer(new byte[20_000_000])));
        open(NetworkMode.PUBLIC);
        RawHttpClient wire = wire();
        wire.request("CONNECT site.test:443", "").head();
        wire.read(1);

        egress.close();

        await().untilTrue(closed);
        assertThatThrownBy(() -> wire.send("anyone there?")).isInstanceOf(IOException.class);
    }
}
