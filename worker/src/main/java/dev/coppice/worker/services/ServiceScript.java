package dev.coppice.worker.services;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.output.ErrorLinePicker;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.SandboxPaths;
import dev.coppice.worker.spec.ServiceSpec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts {@code services.sh} around a step's command, and reads what it reports. The command can write those reports too. */
public record ServiceScript(AttemptFolder folder) {
    private static final String SCRIPT = "services.sh";
    private static final int LONGEST_REPORT = 16 << 10;

    /** The script's first argument. */
    public enum Mode {
        REQUIRED,
        MENDABLE,
        SETUP
    }

    /** {@code bash} is the words that start the user's scripts. */
    public static void write(Path turnFiles, List<ServiceSpec> services, List<String> bash) throws IOException {
        Files.writeString(turnFiles.resolve(SCRIPT), BundledFiles.text(ServiceScript.class, SCRIPT));
        Files.writeString(turnFiles.resolve("services-bash"), fields(bash.stream()));
        Files.writeString(
                turnFiles.resolve("services"),
                fields(services.stream()
                        .flatMap(service -> Stream.of(
                                service.name(),
                                service.folder(),
                                Long.toString(Math.max(1, service.timeout().toSeconds())),
                                service.run(),
                                requireNonNullElse(service.ready(), "")))));
    }

    private static String fields(Stream<String> fields) {
        return fields.map(field -> field + "\0").collect(Collectors.joining());
    }

    public Mount mount() throws IOException {
        return Mount.writable(FileTrees.createPrivate(folder.services()), SandboxPaths.SERVICES);
    }

    /** The words to put before the command of a step that is about to start. */
    public List<String> prefix(List<String> bash, Mode mode, Phase phase) throws IOException {
        Path report = FileTrees.clear(FileTrees.createPrivate(folder.services()), report(phase));
        List<String> words = new ArrayList<>(bash);
        words.addAll(List.of(
                SandboxPaths.TURN_FILES.resolve(SCRIPT).toString(),
                mode.name().toLowerCase(Locale.ROOT),
                SandboxPaths.SERVICES.resolve(report.getFileName()).toString()));
        return words;
    }

    /** Why a service ended the command of this phase, with the line of its log that says most. Not masked. */
    public Optional<String> failure(Phase phase) throws IOException {
        String[] parts = read(phase).strip().split("\n", 2);
        return Optional.of(parts[0])
                .filter(first -> !first.isEmpty())
                .map(first -> parts.length == 1 ? first : first + ": " + ErrorLinePicker.of(parts[1]));
    }

    /** A warning of the processes that setup left running. */
    public Optional<String> leftBySetup() throws IOException {
        List<String> names = read(Phase.SETUP).lines().distinct().toList();
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "setup left " + TerminalText.firstFew(names)
                                + " running, which ended with it; to have a process up for the agent and the check, list it under `services` in .coppice.yaml");
    }

    private Path report(Phase phase) {
        return folder.services().resolve(phase.label() + ".report");
    }

    private String read(Phase phase) throws IOException {
        if (!Files.isRegularFile(report(phase), NOFOLLOW_LINKS) || !Files.isReadable(report(phase))) {
            return "";
        }
        try (InputStream in = Files.newInputStream(report(phase), NOFOLLOW_LINKS)) {
            return new String(in.readNBytes(LONGEST_REPORT), UTF_8);
        }
    }
}
