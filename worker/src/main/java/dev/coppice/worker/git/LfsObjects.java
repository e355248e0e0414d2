package dev.coppice.worker.git;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.coppice.worker.journal.TextListHash;
import dev.coppice.worker.spec.AmountFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** The Git LFS objects of the user's repository. Nothing here downloads one, or runs git-lfs. */
public final class LfsObjects {
    public static final long MOST_FILLED_IN = 512L << 20;

    private static final int SHORTEST_POINTER = 120;
    private static final int LONGEST_POINTER = 200;
    private static final Pattern POINTER =
            Pattern.compile("\nversion https://git-lfs\\S+\noid sha256:([0-9a-f]{64})\nsize (\\d{1,18})\n");

    private final Path store;

    private LfsObjects(Path store) {
        this.store = store;
    }

    /** What git holds in place of a large file. */
    public record Pointer(String id, long size) {
        public Path in(Path objects) {
            return objects.resolve(id.substring(0, 2))
                    .resolve(id.substring(2, 4))
                    .resolve(id);
        }
    }

    public static LfsObjects of(SourceRepository source, CheckoutSettings settings) {
        return new LfsObjects(
                source.gitFolder().resolve(settings.get("lfs.storage").orElse("lfs")));
    }

    public Path objects() {
        return store.resolve("objects");
    }

    public static List<Pointer> pointersAmong(HostGit git, List<String> ids) throws IOException {
        return pointersIn(git, git.offline().feed(ids, "cat-file", "--batch-check"));
    }

    /** {@code listing} is what {@code git cat-file --batch-check} prints. */
    public static List<Pointer> pointersIn(HostGit git, String listing) throws IOException {
        List<String> small = listing.lines()
                .map(line -> line.split(" ", -1))
                .filter(words -> words.length == 3 && words[1].equals("blob"))
                .filter(words ->
                        Long.parseLong(words[2]) >= SHORTEST_POINTER && Long.parseLong(words[2]) <= LONGEST_POINTER)
                .map(words -> words[0])
                .toList();
        return POINTER.matcher(git.offline().feed(small, "cat-file", "--batch"))
                .results()
                .map(match -> new Pointer(match.group(1), Long.parseLong(match.group(2))))
                .toList();
    }

    /** Empty if the sandbox gets the files' contents. */
    public Optional<String> whyPointers(List<Pointer> pointers, boolean installed) {
        long missing = pointers.stream()
                .filter(pointer -> !Files.exists(pointer.in(objects())))
                .count();
        long bytes = (long) pointers.stream().mapToDouble(Pointer::size).sum();
        if (pointers.isEmpty()) {
            return Optional.empty();
        } else if (!installed) {
            return Optional.of("git-lfs is not installed");
        } else if (missing > 0) {
            return Optional.of(missing + " of them are not in your repository; `git lfs pull` fetches them");
        }
        return bytes > MOST_FILLED_IN
                ? Optional.of("they hold " + AmountFormat.size(bytes)
                        + "; the setup command 'git lfs checkout PATH' fills in some")
                : Optional.empty();
    }

    /**
     * Copies from a sandbox's store the objects that the user lacks, each checked against its name. Returns those that
     * it could not. {@code inspector} sees every byte.
     */
    public List<Pointer> copyMissing(List<Pointer> pointers, Path untrusted, Consumer<byte[]> inspector)
            throws IOException {
        List<Pointer> lost = new ArrayList<>();
        for (Pointer pointer : pointers) {
            if (!Files.exists(pointer.in(objects())) && !copy(pointer, pointer.in(untrusted), inspector)) {
                lost.add(pointer);
            }
        }
        return lost;
    }

    private boolean copy(Pointer pointer, Path file, Consumer<byte[]> inspector) throws IOException {
        if (!Files.isRegularFile(file, NOFOLLOW_LINKS)
                || !file.toRealPath().equals(file)
                || Files.size(file) != pointer.size()) {
            return false;
        }
        Path draft = Files.createDirectories(store.resolve("tmp")).resolve("coppice-" + UUID.randomUUID());
        MessageDigest digest = TextListHash.sha256();
        try {
            try (InputStream in = Files.newInputStream(file);
                    OutputStream out = Files.newOutputStream(draft)) {
                for (byte[] chunk = in.readNBytes(1 << 16); chunk.length > 0; chunk = in.readNBytes(1 << 16)) {
                    digest.update(chunk);
                    inspector.accept(chunk);
                    out.write(chunk);
                }
            }
            if (!HexFormat.of().formatHex(digest.digest()).equals(pointer.id())) {
                return false;
            }
            Path target = pointer.in(objects());
            Files.createDirectories(target.getParent());
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            return true;
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
