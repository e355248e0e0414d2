package dev.coppice.worker.setup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FolderMergeTest {
    @TempDir
    Path folder;

    private String sh(String script) throws IOException {
        HostCommand.Result<String> result = HostCommand.run(
                List.of("bash", "-ec", "cd \"$0\"; " + script, folder.toString()),
                Map.of("PATH", ProgramFinder.SYSTEM_PATH),
                Duration.ofMinutes(1));
        assertThat(result.succeeded()).as(result.errors()).isTrue();
        return result.output();
    }

    private String listing(String name) throws IOException {
        return sh("cd " + name + "; find . -printf '%p %y %m %T@ %l\\n' | sort; grep -r . | sort");
    }

    private boolean fits() {
        return FolderMerge.fits(folder.resolve("from"), folder.resolve("to"), file -> !file.endsWith("tracked"));
    }

    @Test
    void theResultIsThatOfACopyAndNoLinkIsFollowed() throws IOException {
        sh("""
                mkdir -p from/{new/deep,both/locked,empty} to/{both,empty}; echo mine >outside
                echo made | tee from/{new/deep/file,both/{file,link,locked/file,$'\\xff'},empty/file}; ln -s /etc from/out
                echo old | tee to/both/{file,tracked}; ln -s ../../outside to/both/link
                chmod 555 from/both/locked; chmod 1750 from/both; find from -exec touch -h -d 2001-01-01 {} +
                cp -a to copied; cp -a --remove-destination from/. copied""");
        Object inode = Files.getAttribute(folder.resolve("from/new/deep/file"), "unix:ino");
        assertThat(fits()).isTrue();

        FolderMerge.move(folder.resolve("from"), folder.resolve("to"));

        assertThat(listing("to")).isEqualTo(listing("copied"));
        assertThat(Files.getAttribute(folder.resolve("to/new/deep/file"), "unix:ino"))
                .isEqualTo(inode);
        assertThat(folder.resolve("outside")).hasContent("mine");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "touch {from,to}/a/tracked",
                "mkdir from/a/b; touch to/a/b",
                "mkdir from/a/b; ln -s .. to/a/b",
                "ln -s .. from/a/b; mkdir to/a/b"
            })
    void whatARenameWouldGetWrongDoesNotFit(String conflict) throws IOException {
        sh("mkdir -p {from,to}/a; " + conflict);

        assertThat(fits()).isFalse();
    }
}
