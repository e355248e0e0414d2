package dev.coppice.worker.git.checkout;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SandboxGitSettingsTest {
    @ParameterizedTest
    @CsvSource({
        "https://ghp_token@forge.test/a.git, https://forge.test/a.git",
        "https://ann:p@ss/word@forge.test/a, https://forge.test/a",
        "ssh://git:secret@forge.test/a, ssh://git@forge.test/a",
        "ssh://git@forge.test:22/a, ssh://git@forge.test:22/a",
        "git@forge.test:a/b.git, git@forge.test:a/b.git",
        "https://forge.test/a?token=secret, https://forge.test/a",
        "/srv/git/a.git, /srv/git/a.git"
    })
    void aUrlLosesItsCredentials(String url, String bare) {
        assertThat(SandboxGitSettings.withoutLogin(url)).isEqualTo(bare);
    }
}
