package dev.coppice.orchestrator.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.install.CoppiceFolders;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TaskSecretStoreTest {
    private TaskSecretStore secretStore;

    @BeforeEach
    void start(@TempDir Path folder) {
        ConfigLoader settings = new ConfigLoader(new CoppiceFolders(folder, folder, folder));
        secretStore = new TaskSecretStore(settings, new UserEnvironment(settings, Map.of()));
    }

    private boolean holds(long task) {
        return secretStore.secretsOf(task).equals(secretStore.secretsOf(task));
    }

    @Test
    void askingForATasksSecretsKeepsNothing() {
        assertThat(holds(1)).isFalse();
    }

    @Test
    void onlyEndedTasksAreForgotten() {
        secretStore.renew(1, Map.of());
        secretStore.adopt(2);

        secretStore.forgetEnded(Instant.MAX, ids -> Set.of(1L));

        assertThat(holds(1)).isFalse();
        assertThat(holds(2)).isTrue();
    }

    @Test
    void aReplyThatIsNotStoredYetKeepsItsSecrets() {
        secretStore.renew(1, Map.of());
        secretStore.forgetEnded(Instant.EPOCH, ids -> ids);
        assertThat(holds(1)).isTrue();

        secretStore.forgetEnded(Instant.MAX, ids -> {
            secretStore.renew(1, Map.of());
            return ids;
        });
        assertThat(holds(1)).isTrue();
    }
}
