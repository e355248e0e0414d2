package dev.coppice.worker.ports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.NetworkSpec;
import io.vertx.core.MultiMap;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PreviewSecurityHeadersTest {
    private static MultiMap redirect(NetworkMode mode, String address) {
        MultiMap headers = MultiMap.caseInsensitiveMultiMap().add("location", address);
        new PreviewSecurityHeaders(new NetworkSpec(mode, List.of("*.example.com", "localhost:8080")))
                .impose(headers, "http://app.a.localhost:4000");
        return headers;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/me",
                "../me",
                "?page=2",
                "/login?next=http://elsewhere.test/",
                "http://app.a.localhost:4000",
                "http://app.a.localhost:4000/me",
                "https://CDN.example.com/a.png",
                "http://localhost:8080/"
            })
    void aRedirectWithinTheRulesIsFollowed(String address) {
        MultiMap headers = redirect(NetworkMode.ALLOWLIST, address);

        assertThat(headers.get("Location")).isEqualTo(address);
        assertThat(headers.get("Connection-Allowlist")).endsWith("; redirects=allow");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "http://localhost:8081/",
                "https://elsewhere.test/",
                "//elsewhere.test/",
                " //elsewhere.test/",
                "/\\elsewhere.test/",
                "/\t/elsewhere.test/",
                "https:elsewhere.test",
                "http://app.a.localhost:40001/",
                "http://app.a.localhost:4000@elsewhere.test/",
                "https://elsewhere.test/.example.com"
            })
    void anyOtherLeadsNowhere(String address) {
        assertThat(redirect(NetworkMode.ALLOWLIST, address).getAll("Location")).isEmpty();
    }

    @Test
    void thePublicNetworkAddsNoHostSinceAnyMayBeOnTheLan() {
        MultiMap headers = redirect(NetworkMode.PUBLIC, "https://router.test/");

        assertThat(headers.getAll("Location")).isEmpty();
        assertThat(headers.entries())
                .hasToString(redirect(NetworkMode.ALLOWLIST, "https://router.test/")
                        .entries()
                        .toString());
        assertThat(redirect(NetworkMode.PUBLIC, "https://localhost:8443/").getAll("Location"))
                .isEmpty();
    }
}
