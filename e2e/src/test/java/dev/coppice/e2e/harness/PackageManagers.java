package dev.coppice.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Assumptions;

/** Puts real package managers on a made-up user's PATH. */
public final class PackageManagers {
    private PackageManagers() {}

    /** npm, pnpm, Yarn 1 as {@code yarn}, and Yarn 4 as {@code berry}. */
    public static void installForNode(Installation user) {
        Path modules = Product.agents();
        link(user, "node", Product.node());
        link(user, "npm", Product.node().resolveSibling("npm"));
        link(user, "pnpm", modules.resolve("pnpm/bin/pnpm.cjs"));
        link(user, "yarn", modules.resolve("yarn/bin/yarn.js"));
        link(user, "berry", modules.resolve("@yarnpkg/cli-dist/bin/yarn.js"));
    }

    /** For {@code uv} or {@code cargo}, which bin/test finds. Where it has said that there is none, the test is skipped. */
    public static void install(Installation user, String name) {
        String program = System.getenv("COPPICE_" + name.toUpperCase(Locale.ROOT));
        assertThat(program)
                .as("run the tests with bin/test, which finds %s", name)
                .isNotNull();
        Assumptions.assumeFalse(program.equals("none"), "NOT RUN: there is no " + name);
        link(user, name, Path.of(program));
        if (name.equals("cargo")) {
            link(user, "rustc", Path.of(program).resolveSibling("rustc"));
        }
    }

    public static void installVite(Installation user) {
        link(user, "node", Product.node());
        link(user, "vite", Product.agents().resolve("vite/bin/vite.js"));
    }

    static void link(Installation user, String name, Path program) {
        user.exec("sh", "-c", "mkdir -p ~/.local/bin && ln -sf \"$0\" ~/.local/bin/\"$1\"", program.toString(), name)
                .ok();
    }
}
