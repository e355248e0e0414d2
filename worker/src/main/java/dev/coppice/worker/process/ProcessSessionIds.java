package dev.coppice.worker.process;

import dev.coppice.worker.filesystem.OptionalHostFiles;
import java.nio.file.Path;

/** Where a process stands among the kernel's sessions. The parent, session and terminal are -1 once it is gone. */
public record ProcessSessionIds(long pid, long parent, long session, long terminal) {
    public static ProcessSessionIds of(long pid) {
        String stat = OptionalHostFiles.ascii(Path.of("/proc/" + pid + "/stat"));
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
        return fields.length > 4
                ? new ProcessSessionIds(
                        pid, Long.parseLong(fields[1]), Long.parseLong(fields[3]), Long.parseLong(fields[4]))
                : new ProcessSessionIds(pid, -1, -1, -1);
    }

    /** Whether it, or the supervisor that started it, leads a session that has no terminal. */
    public boolean isDetached() {
        return (session == pid || session == parent) && terminal == 0;
    }
}
