package dev.coppice.worker.mounts;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A tool that keeps toolchains in a folder of its own. Only the listed parts of that folder are shown.
 *
 * @param variable names the folder when it is not the usual one
 * @param folder the usual one, relative to the home
 */
record VersionManagerLayout(String variable, String folder, List<String> parts) {
    private static final List<String> RBENV_FAMILY =
            List.of("bin", "libexec", "shims", "versions", "version", "plugins", "pyenv.d", "rbenv.d", "nodenv.d");

    static final VersionManagerLayout CARGO = new VersionManagerLayout("CARGO_HOME", ".cargo", List.of("bin"));
    static final VersionManagerLayout SDKMAN = new VersionManagerLayout("SDKMAN_DIR", ".sdkman", List.of("candidates"));
    static final VersionManagerLayout RUSTUP =
            new VersionManagerLayout("RUSTUP_HOME", ".rustup", List.of("toolchains", "settings.toml"));
    static final VersionManagerLayout ASDF = new VersionManagerLayout(
            "ASDF_DATA_DIR",
            ".asdf",
            List.of("bin", "lib", "libexec", "shims", "installs", "plugins", "asdf.sh", "defaults", "version.txt"));
    static final VersionManagerLayout MISE = new VersionManagerLayout(
            "MISE_DATA_DIR", ".local/share/mise", List.of("bin", "installs", "shims", "plugins", "migrations"));

    static final List<VersionManagerLayout> ALL = List.of(
            new VersionManagerLayout("NVM_DIR", ".nvm", List.of("versions", "alias", "nvm.sh", "nvm-exec")),
            new VersionManagerLayout("PYENV_ROOT", ".pyenv", RBENV_FAMILY),
            new VersionManagerLayout("RBENV_ROOT", ".rbenv", RBENV_FAMILY),
            new VersionManagerLayout("NODENV_ROOT", ".nodenv", RBENV_FAMILY),
            SDKMAN,
            new VersionManagerLayout("VOLTA_HOME", ".volta", List.of("bin", "tools", "layout.v3", "layout.v4")),
            new VersionManagerLayout("PNPM_HOME", ".local/share/pnpm", List.of("global", "nodejs", ".tools")),
            CARGO,
            RUSTUP,
            ASDF,
            MISE);

    Path root(Path home, Map<String, String> variables) {
        return home.resolve(variables.getOrDefault(variable, folder));
    }
}
