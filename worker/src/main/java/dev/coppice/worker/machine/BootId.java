package dev.coppice.worker.machine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The kernel's id of this boot, which differs after every reboot. */
public final class BootId {
    private BootId() {}

    public static String current() throws IOException {
        return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
    }
}
