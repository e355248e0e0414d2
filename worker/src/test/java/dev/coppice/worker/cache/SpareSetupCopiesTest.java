package dev.coppice.worker.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.machine.BootId;
import dev.coppice.worker.spec.CacheLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpareSetupCopiesTest {
    private static final String FILE = "files/workspace/deps/file";
    private static final CacheLimits TWO = new CacheLimits(2, Long.MAX_VALUE, 0);

    @TempDir
    Path root;

    private Caches caches;
    private SpareSetupCopies spares;

    @BeforeEach
    void prepare() throws IOException {
        caches = new Caches(root, () -> TWO);
        caches.dropUnsyncedAfterReboot(BootId.current());
        spares = caches.spares();
    }

    private Path request(String key, int bytes) throws IOException {
        Path made = Files.createTempDirectory(root, "made");
        Files.writeString(Files.createDirectories(made.resolve("git")).resolve("config"), "settings");
        Files.createDirectories(made.resolve(FILE).getParent());
        // Random, so that no file system stores it in fewer blocks.
        byte[] content = new byte[bytes];
        new Random(1).nextBytes(content);
        Files.write(made.resolve(FILE), content);
        caches.setups().put(key, made);
        spares.request(key);
        return spares.entry(key);
    }

    private Path request(String key) throws IOException {
        return request(key, 1 << 20);
    }

    private void fill(CacheLimits limits) {
        for (int round = 0; caches.maintain(limits); round++) {
            assertThat(round).isLessThan(20);
        }
    }

    private int ready(String key) {
        return FileTrees.children(spares.entry(key).resolve("spares/ready")).size();
    }

    private void askedFor(String key, Duration ago) throws IOException {
        Files.setLastModifiedTime(
                spares.entry(key).resolve("spares/wanted"),
                FileTime.from(Instant.now().minus(ago)));
    }

    @Test
    void eachSpareIsHandedOutOnceAndSharesNothing() throws IOException {
        Path entry = request("key");
        Files.createSymbolicLink(entry.resolve("files/link"), root);
        fill(TWO);

        assertThat(spares.take("key", root.resolve("first"))).isTrue();
        Files.writeString(root.resolve("first").resolve(FILE), "spoiled");
        assertThat(spares.take("key", root.resolve("second"))).isTrue();

        assertThat(spares.take("key", root.resolve("third"))).isFalse();
        assertThat(root.resolve("second").resolve(FILE)).hasSize(1 << 20).hasSameBinaryContentAs(entry.resolve(FILE));
        assertThat(root.resolve("second/files/link")).isSymbolicLink();
        assertThat(root.resolve("second/git/after-setup/config")).hasContent("settings");
    }

    @Test
    void onlyLargeEntriesThatWereAskedForLatelyHaveSpares() throws IOException {
        request("small", 10);
        request("old");
        request("new");
        fill(TWO);
        askedFor("old", Duration.ofDays(2));
        fill(TWO);

        assertThat(ready("small")).isZero();
        assertThat(ready("old")).isZero();
        assertThat(ready("new")).isEqualTo(2);
    }

    @Test
    void sparesCountAndGiveWayToEntriesAndToThoseOfALaterSetup() throws IOException {
        request("first");
        long size = caches.usage().bytes();
        CacheLimits limits = new CacheLimits(2, 3 * size + size / 2, 0);
        fill(limits);
        assertThat(caches.usage().bytes()).isEqualTo(3 * size);

        askedFor("first", Duration.ofHours(1));
        request("second");
        fill(limits);

        assertThat(spares.entry("first")).exists();
        assertThat(ready("first")).isZero();
        assertThat(ready("second")).isEqualTo(1);
    }

    @Test
    void noSpareIsMadeOnADiskThatIsNearlyFull() throws IOException {
        request("key");

        assertThat(spares.maintain(new CacheLimits(2, Long.MAX_VALUE, Long.MAX_VALUE / 2), Long.MAX_VALUE))
                .isFalse();
        assertThat(ready("key")).isZero();
    }

    @Test
    void sparesAndNotesGoWithTheirEntry() throws IOException {
        request("key");
        spares.note("key", "fact");
        fill(TWO);
        assertThat(spares.isNoted("key", "fact")).isTrue();

        caches.setups().trim(0);
        spares.note("key", "fact");
        assertThat(spares.entry("key")).doesNotExist();
        request("key");

        assertThat(spares.take("key", root.resolve("taken"))).isFalse();
        assertThat(spares.isNoted("key", "fact")).isFalse();
    }

    @Test
    void aCopyThatFailsIsNotHandedOutNorTriedAgainUntilTheNextRequest() throws IOException {
        Path entry = request("key");
        Files.move(entry.resolve("git"), root.resolve("git"));
        fill(TWO);
        Files.move(root.resolve("git"), entry.resolve("git"));
        fill(TWO);
        assertThat(ready("key")).isZero();

        spares.request("key");
        fill(TWO);

        assertThat(ready("key")).isEqualTo(2);
    }

    @Test
    void aCopyThatACrashInterruptedIsDropped() throws IOException {
        Path half = Files.createDirectories(request("key").resolve("spares/draft/half/files"));
        assertThat(spares.take("key", root.resolve("taken"))).isFalse();

        fill(TWO);

        assertThat(half).doesNotExist();
        assertThat(ready("key")).isEqualTo(2);
    }

    @Test
    void afterARebootNoProcessTakesAnEarlierSpare() throws IOException {
        caches.dropUnsyncedAfterReboot("an earlier boot");
        Path entry = request("key");
        fill(TWO);
        Files.setLastModifiedTime(entry, FileTime.from(Instant.now().minus(Duration.ofHours(1))));
        Path own = root.resolve("shell");
        assertThat(Caches.beside(root, own).spares().take("key", root.resolve("taken")))
                .isFalse();

        caches.dropUnsyncedAfterReboot(BootId.current());
        assertThat(ready("key")).isZero();

        spares.request("key");
        fill(TWO);
        assertThat(Caches.beside(root, own).spares().take("key", root.resolve("taken")))
                .isTrue();
    }
}
