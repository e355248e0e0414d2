package dev.coppice.worker.packages;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells tools where the proxy is, as seen from inside the sandbox. */
record ProxySettingsWriter(int port) {
    static final String HOST = "127.0.0.1";

    /** Read by the launch scripts of Maven's and Gradle's wrappers, sbt, Ant, Kotlin and most others. */
    static final List<String> LAUNCHER_VARIABLES = List.of("JAVA_OPTS", "MAVEN_OPTS", "GRADLE_OPTS", "ANT_OPTS");

    String url() {
        return "http://" + HOST + ":" + port;
    }

    void addTo(SandboxPackageConfig setup, HostPackageEnvironment machine) {
        // In both cases: curl reads only http_proxy, and other tools only the upper-case names.
        Map.of("HTTP_PROXY", url(), "HTTPS_PROXY", url(), "NO_PROXY", "localhost,127.0.0.1,::1")
                .forEach((name, value) -> {
                    setup.env().put(name, value);
                    setup.env().put(name.toLowerCase(Locale.ROOT), value);
                });

        String options = properties("-D", " ").strip();
        LAUNCHER_VARIABLES.forEach(name -> setup.env().put(name, options));
        setup.files().put(".gradle/gradle.properties", properties("systemProp.", "\n"));
        networkDefaults(machine)
                .forEach(file -> setup.replacements().put(file, withoutProxy(file) + properties("", "\n")));
    }

    /** The JVM exempts loopback by itself. Saying so would take a | and a *, which launch scripts mangle. */
    private String properties(String prefix, String separator) {
        return Stream.of("http", "https")
                .flatMap(scheme -> Stream.of(scheme + ".proxyHost=" + HOST, scheme + ".proxyPort=" + port))
                .map(property -> prefix + property + separator)
                .collect(Collectors.joining());
    }

    private static Stream<Path> networkDefaults(HostPackageEnvironment machine) {
        return Stream.of(
                        machine.pathVariable("JAVA_HOME").stream(),
                        machine.installation("java").stream(),
                        FileTrees.children(machine.root().resolve("usr/lib/jvm")).stream())
                .flatMap(Function.identity())
                .flatMap(jdk -> Stream.of("conf", "jre/lib", "lib").map(jdk::resolve))
                .flatMap(folder -> OptionalHostFiles.realPath(folder.resolve("net.properties")).stream())
                .distinct();
    }

    /** The JDK's other settings, less any that name the corporate proxy or its password. */
    private static String withoutProxy(Path file) {
        return HostPackageEnvironment.text(file)
                .lines()
                .filter(line -> line.startsWith("jdk.") && !line.endsWith("\\"))
                .map(line -> line + "\n")
                .collect(Collectors.joining());
    }
}
