package dev.coppice.worker.egress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

/** Host rules and the proxy's readers. These only read text: no name is resolved, and no address is called. */
@PropertyDefaults(tries = 300)
class EgressPropertiesTest {
    private static final String SEED = "1";
    private static final ObjectMapper JSON = new ObjectMapper();

    private static Arbitrary<String> joined(String... pieces) {
        return Arbitraries.of(pieces).list().ofMaxSize(8).map(parts -> String.join("", parts));
    }

    @Provide
    Arbitrary<String> labels() {
        return Arbitraries.strings().withChars("abxy09").ofMinLength(1).ofMaxLength(5);
    }

    @Provide
    Arbitrary<String> nearlyHosts() {
        return joined(
                "*.",
                "*",
                "a",
                "Test",
                ".",
                ".",
                "-",
                ":",
                "443",
                "0",
                "65536",
                "0x7f",
                "[",
                "]",
                "[::1]",
                "192.0.2.1",
                "/",
                "@",
                " ",
                "é");
    }

    @Provide
    Arbitrary<String> nearlyTimes() {
        return joined(
                "1", "999999999999", ".", "s", "ms", "d", "-", " ", "try again in ", "2026-01-05T", "18:00:00Z", "e9");
    }

    @Provide
    Arbitrary<String> texts() {
        return joined("a", " ", "+", "%", "%2", "%41", "/", "\"", "\\", "\n", "é", "🎉");
    }

    private static boolean admits(String rule, String authority) {
        return AllowedHostRule.parse(rule)
                .matches(HostAndPort.parse(authority, 443).orElseThrow());
    }

    @Property(seed = SEED)
    void aRuleAdmitsItsHostAndNoLookAlike(@ForAll("labels") String name, @ForAll("labels") String other) {
        String host = name + ".test";

        assertThat(admits(host, host.toUpperCase(Locale.ROOT) + ".")).isTrue();
        assertThat(admits("*." + host, other + "." + host)).isTrue();
        assertThat(admits(host, other + "." + host)).isFalse();
        assertThat(Stream.of(other + host, host + "." + other + ".example"))
                .noneMatch(alike -> admits(host, alike) || admits("*." + host, alike));
        assertThat(admits("*." + host, host)).isFalse();
    }

    @Property(seed = SEED)
    void aRuleAdmitsItsPortOrElseThoseOfTheWeb(
            @ForAll @IntRange(min = 1, max = 65_535) int named, @ForAll @IntRange(min = 1, max = 500) int wanted) {
        assertThat(admits("a.test:" + named, "a.test:" + named)).isTrue();
        assertThat(admits("a.test:" + named, "a.test:" + wanted)).isEqualTo(named == wanted);
        assertThat(admits("a.test", "a.test:" + wanted)).isEqualTo(wanted == 80 || wanted == 443);
    }

    @Property(seed = SEED, tries = 2000)
    void anEntryHasOneSpellingOrIsRefused(@ForAll("nearlyHosts") String entry) {
        String spelling;
        try {
            spelling = AllowedHostRule.parse(entry).toString();
        } catch (IllegalArgumentException e) {
            assertThat(e).hasMessageStartingWith("Cannot allow");
            return;
        }
        assertThat(AllowedHostRule.parse(spelling)).hasToString(spelling);
    }

    @Property(seed = SEED)
    void aSubnetHoldsTheAddressesThatShareItsPrefix(
            @ForAll @Size(4) byte[] base,
            @ForAll @IntRange(max = 32) int bits,
            @ForAll @IntRange(max = 31) int flipped) {
        byte[] other = base.clone();
        other[flipped / 8] = (byte) (other[flipped / 8] ^ (0x80 >> (flipped % 8)));
        Subnet subnet = Subnet.parse(HostAndPort.address(base).getHostAddress() + "/" + bits)
                .orElseThrow();

        assertThat(subnet.contains(HostAndPort.address(other))).isEqualTo(flipped >= bits);
    }

    @Property(seed = SEED)
    void percentCodingGivesBackTheText(@ForAll("texts") String text) {
        assertThat(PercentCoding.decode(PercentCoding.encode(text))).isEqualTo(text);
        assertThat(PercentCoding.decode(text))
                .isEqualTo(text.replace("%41", "A").replace("%2a", "*"));
    }

    @Property(seed = SEED)
    void aKeyIsHiddenInEachSpelling(@ForAll("texts") String part) {
        String key = "made-up-" + part;
        String answer = String.join("|", key, key.replace("/", "\\/"), PercentCoding.encode(key));

        assertThat(new ResponseCredentialMasker(List.of(key)).body(Buffer.buffer(answer), false))
                .hasToString("[hidden]|[hidden]|[hidden]");
    }

    @Property(seed = SEED)
    void jsonGivesTheSameFieldsHoweverItIsCut(
            @ForAll("texts") String model, @ForAll int tokens, @ForAll @IntRange(min = 1, max = 40) int size)
            throws IOException {
        byte[] bytes = JSON.writeValueAsBytes(
                Map.of("model", model, "usage", Map.of("input", tokens), "content", List.of(Map.of("model", "inner"))));
        Map<String, String> found = new HashMap<>();
        JsonScanner scanner = new JsonScanner(path -> true, found::put);
        for (int at = 0; at < bytes.length; at += size) {
            scanner.feed(bytes, at, Math.min(at + size, bytes.length));
        }

        assertThat(found)
                .isEqualTo(Map.of("model", model, "usage.input", Integer.toString(tokens), "content[].model", "inner"));
    }

    @Property(seed = SEED, tries = 1000)
    void aResetTimeIsNeitherPastNorFarOff(
            @ForAll("nearlyTimes") String text, @ForAll @IntRange(max = 86_400) int seconds) {
        Instant now = Instant.parse("2026-01-01T00:00:00Z");
        MultiMap headers = MultiMap.caseInsensitiveMultiMap()
                .add("retry-after", text)
                .add("x-ratelimit-remaining-tokens", "0")
                .add("x-ratelimit-reset-tokens", text);
        JsonNode error = JSON.valueToTree(Map.of("message", text, "resets_at", text, "retryDelay", text));

        assertThat(LimitResetParser.of(headers, error, now).orElse(now)).isBetween(now, now.plus(Duration.ofDays(40)));
        assertThat(LimitResetParser.of(headers.set("retry-after", Integer.toString(seconds)), JSON.nullNode(), now))
                .contains(now.plusSeconds(seconds));
    }

    @Property(seed = SEED)
    void aCompanysProxyKeepsItsPasswordAndServesAllButTheExemptDomain(
            @ForAll("labels") String exempt,
            @ForAll("labels") String other,
            @ForAll @Size(max = 8) List<@IntRange(min = 33, max = 255) Integer> codes)
            throws IOException {
        String password = codes.stream().map(Character::toString).collect(Collectors.joining());
        CorporateProxy proxy = new CorporateProxy(Map.of(
                "HTTPS_PROXY", "http://me:" + URLEncoder.encode(password, UTF_8) + "@proxy.test:8080/",
                "NO_PROXY", "localhost, ." + exempt + ".test"));

        assertThat(proxy.hopFor(
                        HostAndPort.parse(other + "." + exempt + ".test", 443).orElseThrow(), true, List.of()))
                .isEmpty();
        assertThat(proxy.hopFor(HostAndPort.parse(other + exempt + ".test", 443).orElseThrow(), true, List.of()))
                .contains(new CorporateProxy.Hop(
                        HostAndPort.parse("proxy.test", 8080).orElseThrow(), "me", password));
    }
}
