package dev.coppice.worker.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.machine.UnsupervisedSandbox;
import dev.coppice.worker.mounts.CredentialFiles;
import dev.coppice.worker.mounts.ReadableHostPaths;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.spec.HomeSpec;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.SandboxPaths;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Opens a profile's {@code rootfs}, and keeps the tarballs that it has unpacked. */
public final class RootfsImageLoader {
    private static final Duration UNPACK_LIMIT = Duration.ofMinutes(30);
    private static final Path TARBALL = Path.of("/run/coppice/image.tar");
    // Device files cannot be made here, and some images have folders that even their owner cannot read.
    private static final String UNPACK = "tar -xf \"$0\" -C \"$1\" --no-same-owner --no-same-permissions"
            + " --delay-directory-restore --anchored --exclude='dev/*' --exclude='./dev/*';"
            + " code=$?; chmod -R u+rwX \"$1\"; exit $code";

    private RootfsImageLoader() {}

    /** Why {@code rootfs} cannot serve, as a cause and a fix. */
    public static Optional<String> fault(Path rootfs, Path home) {
        Optional<Path> real = OptionalHostFiles.realPath(rootfs)
                .filter(path -> Files.isReadable(path) && (Files.isDirectory(path) || Files.isRegularFile(path)));
        if (real.isEmpty()) {
            return Optional.of("the rootfs " + rootfs
                    + " is missing or unreadable; name an unpacked image or a `docker export` tarball in the profile");
        }
        return OptionalHostFiles.realPath(home).orElse(home).startsWith(real.get())
                ? Optional.of("the rootfs " + rootfs + " holds your home; name a folder with only an image in it")
                : Optional.empty();
    }

    public static Image open(Path rootfs, HomeSpec home, Path cache, SandboxHostPrograms machine) throws IOException {
        Optional<String> fault = fault(rootfs, home.path());
        if (fault.isPresent()) {
            throw new IOException(fault.get());
        }
        Path real = rootfs.toRealPath();
        if (new ReadableHostPaths(home.path(), home.hidden()).holdsMountPoint(real)
                || CredentialFiles.isAmongKeys(real)) {
            throw new IOException("the rootfs " + rootfs
                    + " holds keys or Coppice's own files; name a folder with only an image in it");
        }
        if (Files.isDirectory(real)) {
            return requireSystem(real, rootfs);
        }
        String version = real + " " + Files.size(real) + " " + Files.getAttribute(real, "unix:ctime");
        Path unpacked =
                cache.resolve(UUID.nameUUIDFromBytes(version.getBytes(UTF_8)).toString());
        if (!Files.isDirectory(unpacked)) {
            unpackOnce(real, unpacked, FileTrees.createPrivate(cache), machine);
        }
        return requireSystem(unpacked, rootfs);
    }

    /** {@code docker save} makes a tarball too, but of layers. */
    private static Image requireSystem(Path root, Path named) throws IOException {
        if (Stream.of("bin", "usr").noneMatch(top -> Files.exists(root.resolve(top), NOFOLLOW_LINKS))) {
            throw new IOException("the rootfs " + named
                    + " has no bin or usr at its top; make it with `docker export`, not `docker save`");
        }
        return new Image(root);
    }

    /** The file lock is for other processes, such as {@code coppice shell}. */
    private static synchronized void unpackOnce(Path tarball, Path unpacked, Path cache, SandboxHostPrograms machine)
            throws IOException {
        try (FileChannel lock =
                FileChannel.open(cache.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            lock.lock();
            if (Files.isDirectory(unpacked)) {
                return;
            }
            Path draft = cache.resolve("draft");
            FileTrees.delete(draft);
            HostCommand.Result<String> result = new UnsupervisedSandbox(machine)
                    .runBash(
                            List.of(
                                    Mount.readOnly(tarball, TARBALL),
                                    Mount.writable(Files.createDirectory(draft), SandboxPaths.OUT)),
                            List.of("-c", UNPACK, TARBALL.toString(), SandboxPaths.OUT.toString()),
                            UNPACK_LIMIT);
            if (!result.succeeded()) {
                FileTrees.delete(draft);
                throw new IOException("cannot unpack the rootfs " + tarball + " ("
                        + TerminalText.line(result.errors(), 200) + "); make it with `docker export`");
            }
            Files.move(draft, unpacked, StandardCopyOption.ATOMIC_MOVE);
        }
    }
}
