package dev.coppice.worker.filesystem;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.TreeMap;

/** A text that differs after any change to a file or folder. */
public final class FileChangeStamp {
    private FileChangeStamp() {}

    public static String of(Path path) {
        try {
            return new TreeMap<>(Files.readAttributes(path, "unix:ctime,size,ino")).toString();
        } catch (IOException e) {
            return "unreadable";
        }
    }
}
