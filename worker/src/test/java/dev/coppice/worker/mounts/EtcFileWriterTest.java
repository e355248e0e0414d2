package dev.coppice.worker.mounts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.sandbox.SandboxPlan;
import dev.coppice.worker.spec.Mount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EtcFileWriterTest {
    @Test
    void aResolverThatIsALinkIntoRunIsCopiedAndRunStaysHidden(@TempDir Path root) throws IOException {
        Files.writeString(Files.createDirectories(root.resolve("run")).resolve("stub.conf"), "search example.test\n");
        Path etc = Files.createDirectories(root.resolve("etc"));
        Files.createSymbolicLink(etc.resolve("resolv.conf"), Path.of("../run/stub.conf"));
        Path made = root.resolve("made");

        List<Mount> mounts = EtcFileWriter.write(made, new SandboxPlan.User("ann", 1000, 1000), root, "box", etc);

        assertThat(mounts)
                .contains(Mount.readOnly(made.resolve("resolv.conf"), Path.of("/etc/resolv.conf")))
                .allMatch(mount -> Path.of(mount.source()).startsWith(made));
        assertThat(Files.isSymbolicLink(made.resolve("resolv.conf"))).isFalse();
        assertThat(made.resolve("resolv.conf")).hasContent("search example.test");
    }
}
