package dev.coppice.worker.machine;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinuxDistributionTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ID=linuxmint;ID_LIKE="ubuntu debian" | run: sudo apt-get install socat
        ID="rocky";ID_LIKE="rhel centos fedora" | run: sudo dnf install socat
        ID=arch | run: sudo pacman -S socat
        ID=nixos | install socat with your package manager
        """)
    void advisesItsOwnPackageManager(String release, String advice) {
        assertThat(LinuxDistribution.of(release.replace(';', '\n')).howToInstall("socat"))
                .isEqualTo(advice);
    }

    @Test
    void theDebAsksForTheLeastVersions() {
        assertThat(Path.of("../orchestrator/src/main/dist/deb/control"))
                .content()
                .contains(
                        "git (>= 1:" + MinimumVersions.GIT + ")", "bubblewrap (>= " + MinimumVersions.BUBBLEWRAP + ")");
        assertThat(ProgramVersion.in("git version 2.38.0").isBefore(MinimumVersions.GIT))
                .isFalse();
        assertThat(ProgramVersion.in("git version 2.9.5").isBefore(MinimumVersions.GIT))
                .isTrue();
    }
}
