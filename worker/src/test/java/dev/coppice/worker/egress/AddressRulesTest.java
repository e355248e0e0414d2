package dev.coppice.worker.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AddressRulesTest {
    private static final List<Subnet> LINKS = List.of(
            SystemHostNetwork.link(FakeNetwork.address("2600:1:2:3::9"), 128),
            SystemHostNetwork.link(FakeNetwork.address("81.2.3.4"), 24),
            SystemHostNetwork.link(FakeNetwork.address("82.0.0.1"), 0));

    @ParameterizedTest
    @CsvSource(textBlock = """
            0.255.255.255,      1.0.0.0
            10.255.255.255,     11.0.0.0
            100.64.0.0,         100.63.255.255
            100.127.255.255,    100.128.0.0
            127.255.255.254,    128.0.0.1
            169.254.1.1,        169.255.0.0
            172.16.0.0,         172.15.255.255
            172.31.255.255,     172.32.0.0
            192.168.0.1,        192.169.0.1
            198.19.255.255,     198.20.0.0
            224.0.0.1,          223.255.255.255
            255.255.255.255,    203.0.114.1
            81.2.3.200,         81.2.4.1
            82.0.0.1,           82.0.0.2
            ::1,                2600::1
            ::a00:1,            ::ffff:5db8:d822
            ::ffff:c0a8:1,      2a00::1
            64:ff9b::7f00:1,    64:ff9b::5db8:d822
            64:ff9b::5102:304,  64:ff9b::5102:404
            64:ff9b:1::1,       2400::1
            2002:a00:1::1,      2003::1
            2001:0:1::1,        2001:200::1
            fd12::1,            2001:db9::1
            fe80::1,            2c00::1
            ff02::1,            2800::1
            2600:1:2:3:ffff::1, 2600:1:2:4::1
            """)
    void tellsAnAddressFromItsPublicNeighbour(String closed, String open) {
        assertThat(PublicAddressCheck.isPublic(FakeNetwork.address(closed), LINKS))
                .isFalse();
        assertThat(PublicAddressCheck.isPublic(FakeNetwork.address(open), LINKS))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "Example.COM., example.com:443, true",
        "example.com, example.com:80, true",
        "example.com, example.com:22, false",
        "example.com, www.example.com:443, false",
        "*.example.com, a.b.example.com:443, true",
        "*.example.com, example.com:443, false",
        "*.example.com, badexample.com:443, false",
        "*.example.com:22, a.example.com:22, true",
        "*.example.com:22, a.example.com:443, false",
        "[2600:0::1]:22, [2600::0:1]:22, true"
    })
    void matchesEntries(String entry, String target, boolean matches) {
        assertThat(AllowedHostRule.parse(entry)
                        .matches(HostAndPort.parse(target, 443).orElseThrow()))
                .isEqualTo(matches);
    }

    @ParameterizedTest
    @CsvSource({
        "https://example.com, Give only the host",
        "10.0.0.0/8, Give only the host",
        "*, set the network to public",
        "a.*.com, wildcard",
        "*.10.0.0.1, wildcard",
        "::1, brackets",
        "example.com:0, 1 to 65535",
        "*.example.com:65536, 1 to 65535",
        "example.com:, 1 to 65535",
        "127.1, not a host name",
        "'a,b', one for each entry",
        "'', not a host name"
    })
    void explainsABadEntry(String entry, String fix) {
        assertThatThrownBy(() -> AllowedHostRule.parse(entry))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(fix);
    }

    @Test
    void listsLoopbackPorts() {
        assertThat(AllowedHostRule.loopbackPorts(
                        List.of("localhost:9", "[::1]:7", "127.0.0.1:9", "localhost", "db.test:5", "*.localhost:3")))
                .containsExactly(7, 9);
    }
}
