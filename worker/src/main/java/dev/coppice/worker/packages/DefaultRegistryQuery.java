package dev.coppice.worker.packages;

import dev.coppice.worker.process.HostCommand;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks an installed tool for its default registry: outside any repository, once, and for a limited time. */
final class DefaultRegistryQuery {
    private static final Logger LOG = LoggerFactory.getLogger(DefaultRegistryQuery.class);
    private static final int TIMEOUT_SECONDS = 20;
    private static final Map<List<String>, String> ANSWERS = new ConcurrentHashMap<>();

    private DefaultRegistryQuery() {}

    static Stream<SanitizedRegistryUrl> ask(HostPackageEnvironment machine, String program, String... arguments) {
        return machine.program(program).stream().flatMap(path -> {
            List<String> command = Stream.concat(Stream.of(path.toString()), Stream.of(arguments))
                    .toList();
            String answer = ANSWERS.computeIfAbsent(command, ignored -> run(machine, command));
            return SanitizedRegistryUrl.allIn(Objects.requireNonNullElse(answer, ""));
        });
    }

    /** Null when the tool did not get to answer, so that it is asked again next time. */
    private static @Nullable String run(HostPackageEnvironment machine, List<String> command) {
        try {
            Path output = Files.createTempFile("coppice", ".out");
            try {
                return finishes(start(machine, command, output)) ? HostPackageEnvironment.text(output) : null;
            } finally {
                Files.delete(output);
            }
        } catch (IOException e) {
            LOG.warn("Cannot ask {} for its registry: {}", command.get(0), e.toString());
            return null;
        }
    }

    private static Process start(HostPackageEnvironment machine, List<String> command, Path output) throws IOException {
        Map<String, String> environment = new HashMap<>();
        // Version managers' shims need the home to find their tool, and may not download one.
        environment.put("HOME", machine.home().toString());
        environment.put(
                "PATH", machine.searchPath().stream().map(Path::toString).collect(Collectors.joining(":")));
        environment.put("COREPACK_ENABLE_NETWORK", "0");
        environment.put("MISE_OFFLINE", "1");
        return HostCommand.builder(command, environment)
                .redirectInput(new File("/dev/null"))
                .redirectOutput(output.toFile())
                .start();
    }

    private static boolean finishes(Process process) {
        try {
            return process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        } finally {
            if (process.isAlive()) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
            }
        }
    }
}
