package dev.coppice.worker.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.spec.CacheLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CachesTest {
    @TempDir
    Path root;

    private Caches caches;

    @BeforeEach
    void prepare() {
        caches = new Caches(root, () -> CacheLimits.NONE);
    }

    private Path folder(String path, Duration age) throws IOException {
        return Files.setLastModifiedTime(
                Files.createDirectories(root.resolve(path)),
                FileTime.from(Instant.now().minus(age)));
    }

    private PooledOrSharedWorktree shared(String name, Duration age) throws IOException {
        folder("shared/kind/ready/" + name + "/users", age);
        return new PooledOrSharedWorktree(
                folder("shared/kind/ready/" + name + "/workspace", age).getParent());
    }

    @Test
    void deletionIsARenameAndTheSweepFollowsNoLink() throws IOException {
        Path outside = Files.writeString(root.resolve("outside"), "mine");
        Path locked = folder("box/locked", Duration.ZERO);
        Files.createSymbolicLink(locked.resolve("link"), root);
        Files.setPosixFilePermissions(locked, PosixFilePermissions.fromString("---------"));
        Object inode = Files.getAttribute(root.resolve("box"), "unix:ino");

        caches.trash().add(root.resolve("box"));

        assertThat(root.resolve("box")).doesNotExist();
        assertThat(Files.getAttribute(FileTrees.children(root.resolve("trash")).get(0), "unix:ino"))
                .isEqualTo(inode);
        caches.trash().sweep();
        assertThat(root.resolve("trash")).isEmptyDirectory();
        assertThat(outside).hasContent("mine");
    }

    @Test
    void whatWasWrittenJustBeforeTheMachineWentDownIsNotUsedAgain() throws IOException {
        caches.dropUnsyncedAfterReboot("first boot");
        Path oldSetup = folder("setups/old", Duration.ofHours(1));
        Path newSetup = folder("setups/new", Duration.ZERO);
        PooledOrSharedWorktree oldTree = shared("old-1", Duration.ofHours(1));
        PooledOrSharedWorktree newTree = shared("new-1", Duration.ZERO);
        folder("pool/kind/ready/commit-1", Duration.ZERO);
        caches.dropUnsyncedAfterReboot("first boot");
        assertThat(caches.usage().trees()).isEqualTo(1);
        assertThat(newSetup).exists();

        caches.dropUnsyncedAfterReboot("second boot");
        caches.shared().trim(Long.MAX_VALUE);

        assertThat(caches.usage().trees()).isZero();
        assertThat(FileTrees.children(root.resolve("setups"))).containsExactly(oldSetup);
        assertThat(oldTree.folder()).exists();
        assertThat(newTree.folder()).doesNotExist();
    }

    @Test
    void aSharedCheckoutGoesOnlyWhenNoAttemptLiesOnIt() throws IOException {
        PooledOrSharedWorktree used = shared("used-1", Duration.ofDays(2));
        PooledOrSharedWorktree idle = shared("idle-1", Duration.ofDays(2));
        Path box = folder("1.1/box", Duration.ZERO);
        assertThat(caches.shared().lend(used, box.resolve("lower"))).isTrue();

        caches.shared().trim(Long.MAX_VALUE);
        assertThat(caches.shared().lend(idle, box.resolve("other"))).isFalse();
        caches.clear();
        assertThat(box.resolve("lower")).isDirectory();

        caches.trash().add(box);
        caches.clear();
        assertThat(root.resolve("shared")).isEmptyDirectory();
    }
}
