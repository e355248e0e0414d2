package dev.coppice.worker.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.filesystem.FileTrees;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class TracePropertiesTest {
    private static String call(Path path, String result) {
        String name = HexFormat.of().withPrefix("\\x").formatHex(path.toString().getBytes(UTF_8));
        return "7 openat(AT_FDCWD, \"" + name + "\", O_RDONLY) = " + result + "\n";
    }

    @Property(seed = "1", tries = 100)
    void findsAMissedFileOfTheHostWhateverItsNameAndTheNoiseAround(
            @ForAll @Chars({'a', ' ', '"', '\\', '=', 'é'}) @StringLength(min = 1, max = 8) String name,
            @ForAll @StringLength(max = 40) String noise)
            throws IOException {
        Path folder = Files.createTempDirectory("trace");
        try {
            Path file = Files.createFile(folder.resolve(name));
            String output = noise + "\n"
                    + call(file, "-1 ENOENT (No such file or directory)")
                    + call(folder.resolve("absent"), "-1 ENOENT (No such file or directory)")
                    + call(folder, "-1 EACCES (Permission denied)");
            MissingPathCollector trace = new MissingPathCollector(Path.of("/nonexistent"));

            trace.read(new ByteArrayInputStream(output.getBytes(UTF_8)));

            assertThat(trace.paths()).containsExactly(file);
        } finally {
            FileTrees.delete(folder);
        }
    }
}
