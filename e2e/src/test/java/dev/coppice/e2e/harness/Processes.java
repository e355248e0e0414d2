package dev.coppice.e2e.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Looks at processes through /proc. */
public final class Processes {
    private Processes() {}

    /** Those whose command line or mounts name {@code folder}: a sandbox's supervisor, and all that runs inside. */
    static List<ProcessHandle> using(Path folder) {
        String name = folder.getFileName() + "/";
        return ProcessHandle.allProcesses()
                .filter(process -> read(process.pid(), "cmdline").contains(name)
                        || read(process.pid(), "mountinfo").contains(name))
                .toList();
    }

    static int depth(ProcessHandle process) {
        return process.parent().map(parent -> 1 + depth(parent)).orElse(0);
    }

    /** Unlike {@link ProcessHandle#isAlive}, false for a zombie. */
    public static boolean runs(long pid) {
        String status = read(pid, "status");
        return !status.isEmpty() && !(status.contains("State:\tZ") && status.contains("Threads:\t1\n"));
    }

    public static String commandLine(ProcessHandle process) {
        return read(process.pid(), "cmdline").replace('\0', ' ').strip();
    }

    /** A file of a process, or nothing if the process has gone or is another user's. */
    public static String read(long pid, String file) {
        try {
            return Files.readString(Path.of("/proc/" + pid, file), ISO_8859_1);
        } catch (IOException e) {
            return "";
        }
    }
}
