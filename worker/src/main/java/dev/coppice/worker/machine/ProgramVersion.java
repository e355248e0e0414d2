package dev.coppice.worker.machine;

import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a program answers to {@code --version}. No numbers stand for an unknown version, which is not held against it. */
public record ProgramVersion(List<Integer> numbers) {
    private static final Pattern VERSION = Pattern.compile("\\d{1,4}(\\.\\d{1,4}){1,2}");
    private static final Map<String, ProgramVersion> KNOWN = new ConcurrentHashMap<>();

    /** Each file is asked once. Blocks. */
    static ProgramVersion of(Path program) {
        Path real = OptionalHostFiles.realPath(program).orElse(program);
        return KNOWN.computeIfAbsent(real + " " + real.toFile().lastModified(), key -> ask(program));
    }

    private static ProgramVersion ask(Path program) {
        try {
            return in(HostCommand.run(
                            List.of(program.toString(), "--version"),
                            Map.of("PATH", ProgramFinder.SYSTEM_PATH),
                            Duration.ofMinutes(1))
                    .output());
        } catch (IOException e) {
            return in("");
        }
    }

    static ProgramVersion in(String text) {
        Matcher found = VERSION.matcher(text);
        return new ProgramVersion(
                found.find()
                        ? Stream.of(found.group().split("\\."))
                                .map(Integer::valueOf)
                                .toList()
                        : List.of());
    }

    boolean isBefore(String other) {
        return !numbers.isEmpty()
                && Arrays.compare(
                                numbers.toArray(Integer[]::new),
                                in(other).numbers.toArray(Integer[]::new))
                        < 0;
    }

    @Override
    public String toString() {
        return numbers.isEmpty()
                ? "an unknown version"
                : numbers.stream().map(String::valueOf).collect(Collectors.joining("."));
    }
}
