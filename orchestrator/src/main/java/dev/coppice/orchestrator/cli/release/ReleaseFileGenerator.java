package dev.coppice.orchestrator.cli.release;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.cli.command.Commands;
import dev.coppice.orchestrator.cli.help.CompletionScriptWriter;
import dev.coppice.orchestrator.cli.service.ServiceUnit;
import dev.coppice.worker.filesystem.FileTrees;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** Run by the build, to write the parts of a release that come from the commands: man pages, completions and unit. */
public final class ReleaseFileGenerator {
    private ReleaseFileGenerator() {}

    /** Takes the {@code share} folder to replace, and the version. */
    public static void main(String[] arguments) throws IOException {
        Path share = Path.of(arguments[0]);
        FileTrees.delete(share);
        CompletionScriptWriter scripts = new CompletionScriptWriter(Commands.syntax());
        Files.writeString(in(share, "bash-completion/completions", "coppice"), scripts.bash());
        Files.writeString(in(share, "zsh/site-functions", "_coppice"), scripts.zsh());
        Files.writeString(in(share, "fish/vendor_completions.d", "coppice.fish"), scripts.fish());
        Files.writeString(in(share, "systemd/user", ServiceUnit.NAME), ServiceUnit.packaged());
        for (Map.Entry<String, String> page : new ManPages(arguments[1]).all().entrySet()) {
            try (OutputStream out =
                    new GZIPOutputStream(Files.newOutputStream(in(share, "man/man1", page.getKey() + ".1.gz")))) {
                out.write(page.getValue().getBytes(UTF_8));
            }
        }
    }

    private static Path in(Path share, String folder, String file) throws IOException {
        return Files.createDirectories(share.resolve(folder)).resolve(file);
    }
}
