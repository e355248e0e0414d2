package dev.coppice.orchestrator.install;

import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.process.ProgramFinder;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The process of {@code supervise-server.sh}, as a command sees it. */
public record ServerSupervisorControl(CoppiceFolders folders) {
    private static final String SCRIPT = "supervise-server.sh";
    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rw-------");

    /** A builder that runs {@code server} under a new supervisor. */
    public ProcessBuilder builder(List<String> server) throws IOException {
        Path draft = Files.writeString(
                folders.run().resolve(SCRIPT + ".new"), BundledFiles.text(ServerSupervisorControl.class, SCRIPT));
        Files.setPosixFilePermissions(draft, OWNER_ONLY);
        Files.move(draft, folders.run().resolve(SCRIPT), StandardCopyOption.ATOMIC_MOVE);
        List<String> command = new ArrayList<>(List.of(program("setsid"), program("bash"), SCRIPT));
        command.addAll(server);
        return new ProcessBuilder(command).directory(folders.run().toFile());
    }

    private static String program(String name) {
        return ProgramFinder.find(name, ProgramFinder.SYSTEM_PATH)
                .map(Path::toString)
                .orElse(name);
    }

    public void started(Process process) throws IOException {
        Files.setPosixFilePermissions(Files.writeString(pidFile(), process.pid() + "\n"), OWNER_ONLY);
    }

    /** A process id may have been reused, but only a supervisor works in that folder. */
    public Optional<ProcessHandle> running() {
        String pid = OptionalHostFiles.ascii(pidFile()).strip();
        try {
            return pid.matches("\\d{1,9}")
                            && Files.isSameFile(Path.of("/proc", pid, "cwd"), folders.run())
                            && OptionalHostFiles.ascii(Path.of("/proc", pid, "cmdline"))
                                    .contains(SCRIPT)
                    ? ProcessHandle.of(Long.parseLong(pid))
                    : Optional.empty();
        } catch (IOException gone) {
            return Optional.empty();
        }
    }

    /** Cuts short its pause after a crash, since somebody is waiting. */
    public void hurry() throws IOException {
        File pipe = folders.run().resolve("start-now").toFile();
        if (pipe.exists()) {
            // Opened for reading too, so that it cannot block.
            try (RandomAccessFile requests = new RandomAccessFile(pipe, "rw")) {
                requests.write('\n');
            }
        }
    }

    private Path pidFile() {
        return folders.run().resolve("supervisor.pid");
    }
}
