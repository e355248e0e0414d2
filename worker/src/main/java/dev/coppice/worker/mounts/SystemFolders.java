package dev.coppice.worker.mounts;

import dev.coppice.worker.files.Trees;
import dev.coppice.worker.spec.Mount;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The part of the host's system that every sandbox reads: its programs, and of /etc only what they need to run. */
public final class SystemFolders {
    private static final List<String> PROGRAMS =
            List.of("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32");

    // Nothing here holds keys, accounts or facts about the machine's network.
    private static final Pattern SETTINGS = Pattern.compile(String.join(
            "|",
            "alternatives|ld\\.so\\.(cache|conf|conf\\.d)|localtime|timezone|locale\\.alias",
            "os-release|debian_version|lsb-release|protocols|services|mime\\.types|magic|terminfo|inputrc",
            "crypto-policies|fonts|chromium(\\.d)?|ImageMagick-\\d+",
            "java(-.*)?|groovy|perl|php|python3[.\\d]*|R"));
    private static final List<String> NESTED_SETTINGS = List.of(
            "ssl/certs",
            "ssl/cert.pem",
            "ssl/openssl.cnf",
            "ca-certificates/extracted",
            "pki/ca-trust",
            "pki/java",
            "pki/tls/certs",
            "pki/tls/cert.pem",
            "pki/tls/openssl.cnf",
            "maven/m2.conf",
            "maven/logging");

    private static final Pattern FOR_GIT = Pattern.compile("/etc/(ld\\.so\\.cache|alternatives|localtime)");

    private SystemFolders() {}

    /** Each mount costs time, and git needs next to nothing of /etc. */
    public static boolean servesGit(Mount mount) {
        return !mount.target().startsWith("/etc")
                || FOR_GIT.matcher(mount.target().toString()).matches();
    }

    public static void expose(Exposure exposure) {
        PROGRAMS.forEach(folder -> exposure.add(Path.of(folder)));
        Path etc = Path.of("/etc");
        Trees.children(etc).stream()
                .filter(entry ->
                        SETTINGS.matcher(entry.getFileName().toString()).matches())
                .forEach(exposure::add);
        NESTED_SETTINGS.forEach(entry -> exposure.add(etc.resolve(entry)));
    }
}
