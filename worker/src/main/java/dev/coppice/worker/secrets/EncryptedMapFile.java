package dev.coppice.worker.secrets;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.coppice.worker.journal.Journal;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** A map of texts in an encrypted file. The key is kept in another folder. */
record EncryptedMapFile(Path file, Path keyFile) {
    private static final ObjectMapper MAPPER = new ObjectMapper();
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int KEY_BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;

    private record Stored(String nonce, String data) {}

    /** Empty if it was never written, or its key is lost. */
    Map<String, String> read() throws IOException {
        Optional<Stored> stored = Journal.read(file, Stored.class);
        if (stored.isEmpty()) {
            return Map.of();
        }
        try {
            byte[] plain = cipher(Cipher.DECRYPT_MODE, stored.get().nonce())
                    .doFinal(Base64.getDecoder().decode(stored.get().data()));
            return MAPPER.readValue(plain, new TypeReference<Map<String, String>>() {});
        } catch (GeneralSecurityException otherKey) {
            return Map.of();
        }
    }

    void write(Map<String, String> texts) throws IOException {
        String nonce = random(NONCE_BYTES);
        try {
            byte[] data = cipher(Cipher.ENCRYPT_MODE, nonce).doFinal(MAPPER.writeValueAsBytes(texts));
            Journal.write(file, new Stored(nonce, Base64.getEncoder().encodeToString(data)));
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot encrypt " + file, e);
        }
    }

    private Cipher cipher(int mode, String nonce) throws IOException, GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
                mode,
                new SecretKeySpec(Base64.getDecoder().decode(key(keyFile)), "AES"),
                new GCMParameterSpec(TAG_BITS, Base64.getDecoder().decode(nonce)));
        return cipher;
    }

    private static synchronized String key(Path keyFile) throws IOException {
        return Journal.once(keyFile, String.class, () -> random(KEY_BYTES));
    }

    private static String random(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }
}
