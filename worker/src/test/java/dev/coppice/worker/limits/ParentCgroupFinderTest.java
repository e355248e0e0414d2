package dev.coppice.worker.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParentCgroupFinderTest {
    private static final String SELF = Long.toString(ProcessHandle.current().pid());

    @TempDir
    Path mount;

    @Test
    void movesItselfIntoALeafAndEnablesTheControllers() throws IOException {
        Path unit = unit("cpu memory pids", SELF);

        assertThat(claim("0::/unit")).contains(unit);
        assertThat(unit.resolve("server/cgroup.procs")).hasContent(SELF);
        assertThat(unit.resolve("cgroup.subtree_control")).hasContent("+memory +pids");
    }

    @Test
    void usesTheUnitAboveItsOwnLeaf() throws IOException {
        Path unit = unit("memory pids", "");

        assertThat(claim("0::/unit/server")).contains(unit);
    }

    @ParameterizedTest
    @CsvSource({"0::/unit, memory pids, 1", "0::/unit, cpu pids, ''", "4:memory:/unit, memory pids, ''"})
    void leavesAloneACgroupThatIsSharedOrLacksControllers(String membership, String controllers, String others)
            throws IOException {
        Path unit = unit(controllers, SELF + "\n" + others);

        assertThat(claim(membership)).isEmpty();
        assertThat(unit.resolve("server")).doesNotExist();
        assertThat(unit.resolve("cgroup.subtree_control")).isEmptyFile();
    }

    private Path unit(String controllers, String members) throws IOException {
        Path unit = Files.createDirectory(mount.resolve("unit"));
        Files.writeString(unit.resolve("cgroup.controllers"), controllers);
        Files.writeString(unit.resolve("cgroup.procs"), members);
        Files.writeString(unit.resolve("cgroup.subtree_control"), "");
        if (new UnixSystem().getUid() == 0) {
            Files.setAttribute(unit, "user:delegate", "1".getBytes(UTF_8));
        }
        return unit;
    }

    private Optional<Path> claim(String membership) throws IOException {
        return ParentCgroupFinder.claim(mount, Files.writeString(mount.resolve("membership"), membership + "\n"));
    }
}
