package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.error.Refusal;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** Words the failures of SQLite that come from the disk or the file, and that the user can therefore mend. */
final class StorageFaultExplainer {
    private StorageFaultExplainer() {}

    /** Empty for any other failure. */
    static Optional<Refusal> explain(Throwable failure, Path file) {
        // SQLite undoes a transaction that it cannot write, so the first fault may hide behind a failed rollback.
        return related(failure)
                .filter(SQLiteException.class::isInstance)
                .map(SQLiteException.class::cast)
                .flatMap(fault -> Stream.ofNullable(words(fault, file)))
                .findFirst()
                .map(Refusal::unavailable);
    }

    private static Stream<Throwable> related(Throwable failure) {
        return Stream.concat(
                Stream.of(failure),
                Stream.concat(Stream.ofNullable(failure.getCause()), Stream.of(failure.getSuppressed()))
                        .flatMap(StorageFaultExplainer::related));
    }

    private static @Nullable String words(SQLiteException fault, Path file) {
        String full =
                "the disk that holds " + file + " is full; free some space and try again, as nothing stored is lost";
        return switch (SQLiteErrorCode.getErrorCode(fault.getResultCode().code & 0xFF)) {
            case SQLITE_FULL -> full;
            case SQLITE_IOERR, SQLITE_CANTOPEN, SQLITE_READONLY, SQLITE_PERM ->
                file.toFile().exists() && file.toFile().getUsableSpace() == 0
                        ? full
                        : "cannot write to " + file + " ("
                                + fault.getResultCode().name()
                                + "); check the disk, and that the file and its folder are writable";
            case SQLITE_CORRUPT, SQLITE_NOTADB ->
                file + " is damaged; run `coppice stop`, then restore a copy or move the file away: "
                        + "branches and logs are not in it";
            default -> null;
        };
    }
}
