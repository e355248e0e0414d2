package dev.coppice.e2e.benchmark;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Product;
import dev.coppice.e2e.harness.Repository;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/** 50,000 files of 4 kB in 2,550 folders. It is generated once, kept bare in .build, and cloned for each run. */
final class LargeRepository {
    static final String A_FILE = path(0);

    private static final int FILES = 50_000;
    private static final int FILE_BYTES = 4000;

    private LargeRepository() {}

    static Repository cloneFor(Installation user) {
        Path kept = Product.checkout().resolve(".build/benchmark/large.git");
        if (!Files.exists(kept)) {
            generate(user, kept);
        }
        Path clone = user.home().resolve("large");
        user.exec("git", "clone", "-q", kept.toString(), clone.toString()).ok();
        Repository repository = new Repository(user, clone);
        // Sandcastle would fetch from it.
        repository.git("remote", "remove", "origin");
        return repository;
    }

    private static void generate(Installation user, Path kept) {
        Path stream = user.home().resolve("large.import");
        try (Writer out = Files.newBufferedWriter(stream)) {
            out.write(
                    "commit refs/heads/main\ncommitter Test User <user@example.test> 1700000000 +0000\ndata 6\nFiles\n");
            Random random = new Random(1);
            for (int file = 0; file < FILES; file++) {
                out.write("M 100644 inline " + path(file) + "\ndata " + FILE_BYTES + "\n" + text(random));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String script = """
                rm -rf "$0.new"
                git init -q --bare -b main "$0.new"
                git -C "$0.new" fast-import --quiet --depth=0 <"$1"
                rm "$1"
                mv "$0.new" "$0"
                """;
        user.exec("sh", "-ec", script, kept.toString(), stream.toString()).ok();
    }

    private static String path(int file) {
        return "module" + file / 1000 + "/package" + file / 20 % 50 + "/file" + file + ".txt";
    }

    // Few words and many numbers, so that it compresses about as well as source code does.
    private static String text(Random random) {
        StringBuilder text = new StringBuilder();
        while (text.length() < FILE_BYTES) {
            text.append("    int value" + random.nextInt(1000) + " = compute(" + random.nextInt(1_000_000) + ");\n");
        }
        return text.substring(0, FILE_BYTES - 1) + "\n";
    }
}
