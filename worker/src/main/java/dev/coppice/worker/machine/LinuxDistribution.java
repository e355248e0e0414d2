package dev.coppice.worker.machine;

import dev.coppice.worker.filesystem.OptionalHostFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The kind of Linux, for advice on installing programs. */
public record LinuxDistribution(List<String> ids) {
    static final String HOW_TO_UPGRADE =
            "install a newer one, as from your distribution's backports or conda-forge, and put it first on your PATH";

    private static final Pattern IDS = Pattern.compile("(?m)^ID(?:_LIKE)?=\"?([^\"\\n]*)");
    private static final Map<String, String> INSTALL = Map.of(
            "debian",
            "apt-get install",
            "ubuntu",
            "apt-get install",
            "fedora",
            "dnf install",
            "rhel",
            "dnf install",
            "arch",
            "pacman -S",
            "suse",
            "zypper install",
            "alpine",
            "apk add");

    public static LinuxDistribution current() {
        return of(OptionalHostFiles.ascii(Path.of("/etc/os-release")));
    }

    static LinuxDistribution of(String osRelease) {
        return new LinuxDistribution(IDS.matcher(osRelease)
                .results()
                .flatMap(line -> Stream.of(line.group(1).split(" ")))
                .toList());
    }

    public String howToInstall(String name) {
        return ids.stream()
                .flatMap(id -> Stream.ofNullable(INSTALL.get(id)))
                .findFirst()
                .map(command -> "run: sudo " + command + " " + name)
                .orElse("install " + name + " with your package manager");
    }

    String howToUpgradeGit() {
        return ids.contains("ubuntu")
                ? "run: sudo add-apt-repository ppa:git-core/ppa && sudo apt-get install git"
                : HOW_TO_UPGRADE;
    }
}
