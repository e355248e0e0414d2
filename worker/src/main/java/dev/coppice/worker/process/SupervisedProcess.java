package dev.coppice.worker.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A sandbox under {@code supervise.sh}, which enforces its time limit and outlives the server. All its state is in one
 * folder, so any later server can adopt it, and a folder runs at most once.
 */
public final class SupervisedProcess {
    private static final String SCRIPT = BundledFiles.text(SupervisedProcess.class, "supervise.sh");
    private static final Pattern CHILD_PID = Pattern.compile("\"child-pid\": *(\\d+)");

    private final Path folder;
    private @Nullable Process child;
    private boolean stopSent;

    public SupervisedProcess(Path folder) {
        this.folder = folder;
    }

    /** How a sandbox ended. */
    public sealed interface Exit {
        /** The command ran; {@code expired} if its time limit passed first. */
        record Ended(int code, boolean expired, Instant at) implements Exit {}

        /** Bubblewrap gave up before it ran the command, and said why on standard error. */
        record NotStarted() implements Exit {}

        /** The supervisor vanished, as in a reboot. */
        record Lost() implements Exit {}
    }

    public Path output() {
        return folder.resolve("out");
    }

    public Path errors() {
        return folder.resolve("err");
    }

    /** These files are the only place where a printed secret stands unmasked. */
    public void deleteOutput() throws IOException {
        Files.deleteIfExists(output());
        Files.deleteIfExists(errors());
    }

    public boolean claimed() {
        return Files.exists(folder.resolve("pid"));
    }

    /** Whether the time limit has passed. */
    public boolean expired() {
        return Files.exists(folder.resolve("expired"));
    }

    /** Harmless if an earlier server's launch claims the folder first: the second supervisor then just exits. */
    public void start(SandboxLaunch launch, String path) throws IOException {
        Path script = folder.resolve("supervise.sh");
        Path draft = Files.writeString(folder.resolve("supervise.new"), SCRIPT);
        Files.move(draft, script, StandardCopyOption.ATOMIC_MOVE);
        List<String> command = new ArrayList<>(List.of(
                "setsid",
                "-w",
                "bash",
                script.toString(),
                Long.toString(Math.max(1, launch.limit().toMillis())),
                Long.toString(launch.grace().toMillis()),
                Long.toString(launch.outputLimit()),
                Boolean.toString(launch.separateErrors()),
                launch.seccompFilter().toString()));
        command.addAll(launch.command());
        Process process = HostCommand.builder(command, Map.of("PATH", path))
                .directory(folder.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        child = process;
        try (OutputStream in = process.getOutputStream()) {
            for (Map.Entry<String, String> variable : launch.variables().entrySet()) {
                in.write((variable.getKey() + "=" + variable.getValue() + "\0").getBytes(UTF_8));
            }
            in.write("end\0".getBytes(UTF_8));
        }
    }

    /** Waits a little, and returns how the sandbox ended once no process of it is left. */
    public Optional<Exit> poll(Duration wait) throws IOException, InterruptedException {
        if (child != null && child.isAlive()) {
            if (!child.waitFor(wait.toMillis(), TimeUnit.MILLISECONDS)) {
                return Optional.empty();
            }
        }
        if (folder.resolve("exit").toFile().length() == 0 && supervisor().isPresent()) {
            Thread.sleep(wait.toMillis());
            return Optional.empty();
        }
        return Optional.of(exit());
    }

    private Exit exit() throws IOException, InterruptedException {
        Path exitFile = folder.resolve("exit");
        String code = OptionalHostFiles.ascii(exitFile).strip();
        if (code.isEmpty()
                && child != null
                && claimant().equals(Long.toString(child.pid()))
                && Files.exists(exitFile)) {
            // The supervisor came as far as its last write, for which a full disk had no room.
            code = Integer.toString(child.exitValue());
        }
        if (code.isEmpty()) {
            killLeftovers();
            return new Exit.Lost();
        }
        int status = Integer.parseInt(code);
        boolean expired = expired();
        if (!expired && !OptionalHostFiles.ascii(folder.resolve("status")).contains("exit-code")) {
            // Bubblewrap reports every exit of its command, so it either failed or was killed from outside.
            return status > 128 ? new Exit.Lost() : new Exit.NotStarted();
        }
        return new Exit.Ended(
                status, expired, Files.getLastModifiedTime(exitFile).toInstant());
    }

    /** Asks for TERM, grace and KILL. Call it until the sandbox has ended: the supervisor may not listen yet. */
    public void stop() throws IOException {
        if (!stopSent && claimed()) {
            // Opened for reading too, so that it cannot block when the supervisor has just left.
            try (RandomAccessFile requests =
                    new RandomAccessFile(folder.resolve("requests").toFile(), "rw")) {
                requests.write('\n');
            }
            stopSent = true;
        }
    }

    /** Ends the whole tree at once, for when it endangers the machine. */
    public void kill() {
        supervisor()
                .ifPresent(supervisor -> init().flatMap(ProcessHandle::of).ifPresent(ProcessHandle::destroyForcibly));
    }

    public void killAndWait() throws IOException, InterruptedException {
        while (poll(Duration.ofMillis(50)).isEmpty()) {
            kill();
        }
    }

    /** The host's id for the sandbox's first process. */
    public Optional<Long> init() {
        Matcher matcher = CHILD_PID.matcher(OptionalHostFiles.ascii(folder.resolve("status")));
        return matcher.find() ? Optional.of(Long.parseLong(matcher.group(1))) : Optional.empty();
    }

    /** The id of the supervisor that claimed the folder, or an empty text. */
    private String claimant() {
        return OptionalHostFiles.ascii(folder.resolve("pid")).strip();
    }

    private Optional<Long> supervisor() {
        String pid = claimant();
        return pid.isEmpty()
                ? Optional.empty()
                : Optional.of(Long.parseLong(pid)).filter(this::runsInFolder);
    }

    /** A process id may have been reused. Only the supervisor and its helpers have this folder as their working directory. */
    private boolean runsInFolder(long pid) {
        try {
            return Files.isSameFile(Path.of("/proc/" + pid + "/cwd"), folder);
        } catch (IOException e) {
            return false;
        }
    }

    private void killLeftovers() throws InterruptedException {
        String session = claimant();
        List<ProcessHandle> remains = ProcessHandle.allProcesses()
                .filter(process -> session.equals(Long.toString(
                                ProcessSessionIds.of(process.pid()).session()))
                        && runsInFolder(process.pid()))
                .flatMap(process -> Stream.concat(process.descendants(), Stream.of(process)))
                .toList();
        remains.forEach(ProcessHandle::destroyForcibly);
        for (int i = 0; i < 250 && remains.stream().anyMatch(SupervisedProcess::runs); i++) {
            Thread.sleep(20);
        }
    }

    private static boolean runs(ProcessHandle process) {
        return process.isAlive() && Files.exists(Path.of("/proc/" + process.pid() + "/cwd"));
    }

    /** When the supervisor claimed its folder. */
    public Instant startedAt() {
        return Instant.ofEpochMilli(folder.resolve("pid").toFile().lastModified());
    }

    /** Now, if it left no record of its end. */
    public Instant endedAt() {
        long millis = folder.resolve("exit").toFile().lastModified();
        return millis == 0 ? Instant.now() : Instant.ofEpochMilli(millis);
    }
}
