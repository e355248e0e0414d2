package dev.coppice.orchestrator.keys;

import dev.coppice.orchestrator.agents.CredentialSource;
import dev.coppice.orchestrator.agents.ResolvedAccount;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.spec.ModelKey;
import dev.coppice.worker.spec.ModelKeySource;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An account's key or access token, as the gateway asks for it. */
record RefreshingAccountKeySource(
        TaskSecrets secrets, LoginRefreshers logins, Supplier<Optional<ResolvedAccount>> account)
        implements ModelKeySource {
    static final ModelKeySource NONE = new ModelKeySource() {
        @Override
        public Optional<ModelKey> current() {
            return Optional.empty();
        }

        @Override
        public Optional<ModelKey> replace(ModelKey refused) {
            return Optional.empty();
        }
    };

    @Override
    public Optional<ModelKey> current() {
        return account.get().flatMap(found -> read(found, null));
    }

    /** A file or command may give a newer key by now, and a login can be refreshed. */
    @Override
    public Optional<ModelKey> replace(ModelKey refused) {
        return account.get()
                .flatMap(found -> {
                    if (found.credential() instanceof CredentialSource.Source key) {
                        secrets.forget(key.source());
                    }
                    return read(found, refused.secret());
                })
                .filter(key -> !key.equals(refused));
    }

    private Optional<ModelKey> read(ResolvedAccount found, @Nullable String refused) {
        CredentialSource credential = found.credential();
        try {
            if (credential instanceof CredentialSource.Login login) {
                return logins.of(login.format())
                        .fresh(login.format(), refused, secrets.environment())
                        .map(file -> {
                            Map<String, String> headers = found.headersWith(file.accessToken());
                            file.headers().forEach(headers::putIfAbsent);
                            return new ModelKey(file.accessToken(), headers);
                        });
            }
            if (credential instanceof CredentialSource.None) {
                return Optional.of(new ModelKey("", found.headers()));
            }
            Optional<String> text = credential instanceof CredentialSource.Source key
                    ? secrets.read(key.source())
                    : credential instanceof CredentialSource.Value value
                            ? Optional.of(value.secret())
                            : Optional.empty();
            // Password managers print notes on the lines below the password.
            return text.flatMap(lines -> lines.lines().findFirst())
                    .map(key -> new ModelKey(key, found.headersWith(key)));
        } catch (Refusal unreadable) {
            return Optional.empty();
        }
    }
}
