package dev.coppice.orchestrator.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.orchestrator.config.settings.HomeSettings;
import dev.coppice.orchestrator.config.settings.LoginFileFormat;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The only part of Coppice that renews one login file. A refresh token works once, so nothing is cached:
 * the file is read again for each use, and new tokens are in it before anyone gets them. Blocks.
 */
final class LoginRefresher {
    private static final Logger LOG = LoggerFactory.getLogger(LoginRefresher.class);
    private static final Duration EXPIRY_MARGIN = Duration.ofMinutes(5);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(30);
    private static final int SPARE_BYTES = 16 * 1024;

    private final Path path;
    private final Path home;
    private volatile @Nullable Failure failure;
    private @Nullable Issued issued;

    private record Failure(String refreshToken, String cause, Instant retryAt) {}

    /** Keeps a token that is short-lived, or refused like the one before it, from causing a refresh per request. */
    private record Issued(String accessToken, Instant ignoreExpiryUntil, Instant ignoreRefusalUntil) {}

    LoginRefresher(Path path, Path home) {
        this.path = path;
        this.home = home;
    }

    Optional<LoginFile> read(LoginFileFormat login) {
        return LoginFile.read(path, login);
    }

    /** Why a login that has expired cannot be used, as far as is known without asking. */
    Optional<String> problem(LoginFileFormat login, LoginFile file) {
        if (!file.expiresBefore(Instant.now())) {
            return Optional.empty();
        }
        Optional<String> cause = file.refreshToken().isEmpty()
                ? Optional.of("it has no refresh token")
                : failureOf(file).map(Failure::cause);
        return cause.map(why -> "the login in " + login.file() + " has expired and could not be refreshed (" + why
                + "); log in again " + login.loginAdvice());
    }

    /** The file, refreshed first if its token is about to expire or is the {@code refused} one. */
    synchronized Optional<LoginFile> fresh(
            LoginFileFormat login, @Nullable String refused, Map<String, String> environment) {
        Optional<LoginFile> before = read(login);
        if (before.isEmpty() || !isDue(before.get(), refused)) {
            return before;
        }
        LoginFile file = before.get();
        try (RefreshShutdownGuard guard = new RefreshShutdownGuard();
                ClaudeLoginLocks locks = new ClaudeLoginLocks()) {
            locks.take(login.locks().stream()
                    .map(lock -> HomeSettings.resolve(home, lock))
                    .toList());
            // The user's own CLI may have refreshed while it held the lock.
            Optional<LoginFile> due = read(login).filter(latest -> isDue(latest, refused));
            if (due.isPresent() && guard.hold()) {
                file = due.get();
                refresh(login, file, refused != null, environment);
            }
        } catch (IOException e) {
            String cause = e instanceof FileSystemException ? "cannot write " + e.getMessage() : "" + e.getMessage();
            LOG.warn("cannot refresh the login in {}: {}", path, cause);
            failure = new Failure(
                    file.refreshToken(),
                    cause,
                    e instanceof TokenEndpoint.Rejected
                            ? Instant.MAX
                            : Instant.now().plus(RETRY_DELAY));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return read(login);
    }

    private Optional<Failure> failureOf(LoginFile file) {
        return Optional.ofNullable(failure).filter(last -> last.refreshToken().equals(file.refreshToken()));
    }

    private boolean isDue(LoginFile file, @Nullable String refused) {
        Instant now = Instant.now();
        if (file.refreshToken().isEmpty()
                || failureOf(file).filter(last -> now.isBefore(last.retryAt())).isPresent()) {
            return false;
        }
        Optional<Issued> own =
                Optional.ofNullable(issued).filter(last -> last.accessToken().equals(file.accessToken()));
        if (file.accessToken().equals(refused)) {
            return own.filter(last -> now.isBefore(last.ignoreRefusalUntil())).isEmpty();
        }
        return file.expiresBefore(now.plus(EXPIRY_MARGIN))
                && own.filter(last -> now.isBefore(last.ignoreExpiryUntil())).isEmpty();
    }

    private void refresh(LoginFileFormat login, LoginFile file, boolean afterRefusal, Map<String, String> environment)
            throws IOException {
        Path draft = Files.createTempFile(path.resolveSibling(""), ".coppice-", ".tmp");
        try (RandomAccessFile out = new RandomAccessFile(draft.toFile(), "rw")) {
            // Disk space is reserved first: a token that is spent and cannot be saved logs the user out.
            out.write(new byte[(int) Files.size(path) + SPARE_BYTES]);
            Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(path));
            JsonNode answer = TokenEndpoint.refresh(login, file.refreshToken(), environment);
            Instant now = Instant.now();
            // A user who has logged out or in meanwhile stays so.
            Optional<LoginFile> same =
                    read(login).filter(latest -> latest.refreshToken().equals(file.refreshToken()));
            if (same.isPresent()) {
                out.seek(0);
                out.write(same.get().renewed(answer, now).getBytes(UTF_8));
                out.setLength(out.getFilePointer());
                out.getFD().sync();
                Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
            }
            failure = null;
            issued = new Issued(
                    answer.path("access_token").asText(),
                    now.plusMillis(LoginFile.lifetimeSeconds(answer) * 500),
                    afterRefusal ? now.plus(RETRY_DELAY) : now);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
