package dev.coppice.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Copies of what the tests run, where any user can read them and no rebuild can change them. */
public final class Product {
    private static final Path SCRATCH = makeScratch();

    private Product() {}

    public static Path checkout() {
        return Path.of(System.getProperty("coppice.checkout", ".."))
                .toAbsolutePath()
                .normalize();
    }

    /** The packaged launcher, by way of a symbolic link. With a space in its path, Java would archive few classes. */
    public static synchronized Path launcher() {
        Path link = SCRATCH.resolve("coppice");
        if (!Files.exists(link)) {
            Path copy = copy(checkout().resolve("orchestrator/target/dist"), "product");
            Running.host("ln", "-s", copy.resolve("bin/coppice").toString(), link.toString());
            Running.host(link.toString(), "--archive-classes");
            Running.host("chmod", "-R", "a+rX", copy.resolve("lib").toString());
        }
        return link;
    }

    /** The node_modules folder of the agents that {@code e2e/package.json} pins. */
    static synchronized Path agents() {
        Path source = checkout().resolve(".build/tools/node_modules");
        Path copy = SCRATCH.resolve("node_modules");
        if (!Files.exists(copy)) {
            assertThat(source.resolve(".bin/opencode"))
                    .as("run the tests with bin/test, which installs the agents")
                    .exists();
            link(source, copy);
        }
        return copy;
    }

    /** A tool's folder, or its copy if bin/test fetched it into the checkout, which other users may not enter. */
    public static synchronized Path readable(Path tool) {
        if (!tool.resolveSibling("").endsWith(".build")) {
            return tool;
        }
        Path copy = SCRATCH.resolve(tool.getFileName());
        if (!Files.exists(copy)) {
            link(tool, copy);
        }
        return copy;
    }

    static Path node() {
        Path program = Path.of(Running.host("node", "-p", "process.execPath").strip());
        return readable(program.getParent().getParent()).resolve("bin").resolve(program.getFileName());
    }

    // Tools weigh up to a gigabyte, so hard links are tried first.
    private static void link(Path source, Path copy) {
        Running.host(
                "sh",
                "-c",
                "cp -al \"$0\" \"$1\" || { rm -rf \"$1\" && cp -a \"$0\" \"$1\"; }",
                source.toString(),
                copy.toString());
        Running.host("chmod", "-R", "a+rX", copy.toString());
    }

    /** A file of the release, such as the tarball. */
    public static synchronized Path release(String name) {
        Path copy = SCRATCH.resolve(name);
        return Files.exists(copy)
                ? copy
                : copy(checkout().resolve("orchestrator/target").resolve(name), name);
    }

    /** The checkout as it is now, committed or not, in a tar file. */
    public static Path sources() {
        Path tar = SCRATCH.resolve("sources.tar");
        Running.host(
                "tar",
                "-cf",
                tar.toString(),
                "--exclude=target",
                "--exclude=.build",
                "--exclude=.git",
                "-C",
                checkout().toString(),
                ".");
        Running.host("chmod", "a+r", tar.toString());
        return tar;
    }

    static Path scratch() {
        return SCRATCH;
    }

    private static Path copy(Path source, String name) {
        assertThat(source)
                .as(
                        "run the tests with bin/test, which provides %s; -Dquick leaves out the release without -Prelease",
                        source)
                .exists();
        Path copy = SCRATCH.resolve(name);
        Running.host("cp", "-RL", source.toString(), copy.toString());
        Running.host("chmod", "-R", "a+rX", copy.toString());
        return copy;
    }

    private static Path makeScratch() {
        try {
            Path folder = Files.createTempDirectory("coppice-e2e");
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                // A run that is cut short closes no installation, and servers outlive their parents.
                Processes.using(folder).forEach(ProcessHandle::destroyForcibly);
                remove(folder);
            }));
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    // Agents and overlays leave folders that even their owner cannot enter.
    static void remove(Path folder) {
        try {
            new ProcessBuilder("sh", "-c", "chmod -R u+rwX \"$0\"; rm -rf \"$0\"", folder.toString())
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start()
                    .waitFor();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
