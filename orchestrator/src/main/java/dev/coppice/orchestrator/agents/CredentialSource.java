package dev.coppice.orchestrator.agents;

import dev.coppice.orchestrator.config.secret.SecretSource;
import dev.coppice.orchestrator.config.settings.LoginFileFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where an account's key comes from. */
public sealed interface CredentialSource {
    /** Names it in a sentence. */
    String describe();

    /** A key that has been read. {@code variable} is set if it came from the shell. */
    record Value(String secret, String origin, @Nullable String variable) implements CredentialSource {
        @Override
        public String describe() {
            return "a key from " + origin;
        }

        @Override
        public String toString() {
            return describe();
        }
    }

    /** A file or a command, which is read again when the provider refuses its key. */
    record Source(SecretSource source) implements CredentialSource {
        @Override
        public String describe() {
            return "a key from " + source.describe();
        }
    }

    /** The agent's own login file, which may be absent. */
    record Login(LoginFileFormat format) implements CredentialSource {
        @Override
        public String describe() {
            return "the login in " + format.file();
        }
    }

    /** The provider needs none. */
    record None() implements CredentialSource {
        @Override
        public String describe() {
            return "no key";
        }
    }

    /** Any of {@code variables} would bring it. */
    record Unset(List<String> variables) implements CredentialSource {
        @Override
        public String describe() {
            return "no key yet";
        }
    }

    /** The user has chosen something that the gateway cannot serve. */
    record Unsupported(String reason) implements CredentialSource {
        @Override
        public String describe() {
            return reason;
        }
    }
}
