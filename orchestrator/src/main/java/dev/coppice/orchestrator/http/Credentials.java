package dev.coppice.orchestrator.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The token, and the lesser secrets that a browser gets in its place. None of those leads back to the token, or to
 * another of them.
 */
public final class Credentials {
    private static final String HMAC = "HmacSHA256";
    private static final Duration CODE_LIFE = Duration.ofMinutes(1);

    private final String token;
    private final String cookie;
    private final String writeKey;
    private final InstantSource clock;
    private final SecureRandom random = new SecureRandom();
    private final Map<String, Instant> codes = new ConcurrentHashMap<>();

    public Credentials(String token, InstantSource clock) {
        this.token = token;
        this.clock = clock;
        cookie = derive(token, "cookie");
        writeKey = derive(token, "write key");
    }

    /** Signs one browser in, soon. It may stand in a command line, where other users can read it. */
    public String newCode() {
        byte[] bytes = new byte[16];
        random.nextBytes(bytes);
        String code = HexFormat.of().formatHex(bytes);
        codes.values().removeIf(clock.instant()::isAfter);
        codes.put(code, clock.instant().plus(CODE_LIFE));
        return code;
    }

    boolean redeem(@Nullable String code) {
        Instant expiry = code == null ? null : codes.remove(code);
        return expiry != null && clock.instant().isBefore(expiry);
    }

    /** Lets a browser read. It reaches every port of the host, so it must not be enough to write. */
    String cookie() {
        return cookie;
    }

    /** Lets the cookie's holder write. The pages keep it in local storage, which no other port can read. */
    String writeKey() {
        return writeKey;
    }

    boolean isToken(@Nullable String offered) {
        return same(offered, token);
    }

    boolean isCookie(@Nullable String offered) {
        return same(offered, cookie);
    }

    boolean isWriteKey(@Nullable String offered) {
        return same(offered, writeKey);
    }

    private static boolean same(@Nullable String offered, String secret) {
        return offered != null && MessageDigest.isEqual(offered.getBytes(UTF_8), secret.getBytes(UTF_8));
    }

    private static String derive(String token, String purpose) {
        try {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(new SecretKeySpec(token.getBytes(UTF_8), HMAC));
            return HexFormat.of().formatHex(mac.doFinal(purpose.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
