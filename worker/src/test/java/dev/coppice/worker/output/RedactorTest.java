package dev.coppice.worker.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import java.io.ByteArrayOutputStream;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class RedactorTest {
    private static final String SEED = "20240607";

    // With two letters, secrets overlap themselves, each other and the text around them all the time.
    @Provide
    Arbitrary<String> narrowSecrets() {
        return Arbitraries.strings().withChars("aé").ofMinLength(6).ofMaxLength(9);
    }

    @Provide
    Arbitrary<String> narrowTexts() {
        return Arbitraries.strings().withChars("aé").ofMaxLength(40);
    }

    @Provide
    Arbitrary<String> awkwardSecrets() {
        return Arbitraries.strings()
                .withChars("XYZ019\"\\/+&= \t\r\n\bü€")
                .ofMinLength(12)
                .ofMaxLength(60);
    }

    @Property(seed = SEED)
    void exactlyTheSecretsAreMaskedHoweverTheStreamIsCut(
            @ForAll("narrowSecrets") String first,
            @ForAll("narrowSecrets") String second,
            @ForAll("narrowTexts") String before,
            @ForAll("narrowTexts") String after,
            @ForAll @Size(min = 1, max = 5) List<@IntRange(min = 1, max = 12) Integer> cuts) {
        String text = before + first + after;
        Redactor redactor = new Redactor(Map.of("FIRST", first, "SECOND", second));

        assertThat(inPieces(redactor, text.getBytes(UTF_8), cuts))
                .asString(UTF_8)
                .isEqualTo(maskedPlainly(text, List.of(first, second)));
        assertThat(redactor.found()).isNotEmpty();
    }

    @Property(seed = SEED)
    void otherBytesPassUnchanged(
            @ForAll byte[] bytes, @ForAll @Size(min = 1, max = 5) List<@IntRange(min = 1, max = 12) Integer> cuts) {
        Redactor redactor = new Redactor(Map.of("NAME", "made-up-secret"));

        assertThat(inPieces(redactor, bytes, cuts)).isEqualTo(bytes);
        assertThat(redactor.found()).isEmpty();
    }

    @Property(seed = SEED)
    void commonEncodingsAreMasked(@ForAll("awkwardSecrets") String secret, @ForAll @IntRange(max = 5) int nameLength) {
        Map<String, String> secrets = Map.of("NAME", secret);
        String basic = Base64.getEncoder().encodeToString(("u".repeat(nameLength) + ":" + secret).getBytes(UTF_8));

        assertThat(Redactor.mask(new TextNode(secret).toString(), secrets)).isEqualTo("\"[masked]\"");
        assertThat(Redactor.mask("?q=" + URLEncoder.encode(secret, UTF_8), secrets))
                .isEqualTo("?q=[masked]");
        assertThat(Redactor.mask(basic, secrets)).matches(".{0,8}\\[masked].{0,4}");
    }

    @Example
    void eachLongLineOfAKeyIsMaskedByItself() {
        Map<String, String> secrets = Map.of("KEY", "-----BEGIN KEY-----\nmade0up0line0of0a0key\n-----END KEY-----");

        assertThat(Redactor.mask("> made0up0line0of0a0key", secrets)).isEqualTo("> [masked]");
    }

    private static byte[] inPieces(Redactor redactor, byte[] bytes, List<Integer> cuts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (int at = 0, piece = 0; at < bytes.length; piece++) {
            int end = Math.min(bytes.length, at + cuts.get(piece % cuts.size()));
            out.writeBytes(redactor.accept(Arrays.copyOfRange(bytes, at, end)));
            at = end;
        }
        out.writeBytes(redactor.finish());
        return out.toByteArray();
    }

    private static String maskedPlainly(String text, List<String> secrets) {
        BitSet covered = new BitSet();
        StringBuilder out = new StringBuilder();
        for (int at = 0; at < text.length(); at++) {
            for (String secret : secrets) {
                covered.set(at, text.startsWith(secret, at) ? at + secret.length() : at);
            }
            out.append(covered.get(at) ? '#' : text.charAt(at));
        }
        return out.toString().replaceAll("#+", "[masked]");
    }
}
