package dev.coppice.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Path;

/** Finds the versions of Java that the product must run on. */
public final class Jdk {
    private Jdk() {}

    /** The one that bin/test names, or else the system's. */
    public static Path home(int version) {
        String variable = "COPPICE_JAVA_" + version;
        String named = System.getenv(variable);
        assumeFalse("none".equals(named), "NOT RUN: there is no Java " + version + "; set " + variable + " to a JDK");
        String found = named != null
                ? named
                : Running.host(
                                "sh",
                                "-c",
                                "grep -ls \"^JAVA_VERSION=.$0[.\\\"]\" /usr/lib/jvm/*/release | head -n 1",
                                String.valueOf(version))
                        .strip()
                        .replaceFirst("/release$", "");
        assertThat(found)
                .as("a JDK %d: run bin/test, which fetches one, or set %s", version, variable)
                .isNotEmpty();
        return Product.readable(Path.of(found));
    }
}
