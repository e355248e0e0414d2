package dev.coppice.e2e.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Account;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Job;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Toolchains in a made-up home, laid out as their managers do, each with credentials beside it. */
class ToolchainsTest {
    private static final String LAYOUTS = """
            cd
            put() { mkdir -p "$(dirname "$1")"; printf '%s\\n' "$2" >"$1"; }
            program() { put "$1" "#!${3:-/bin/sh}
            $2"; chmod +x "$1"; }
            link() { mkdir -p "$(dirname "$2")"; ln -s "$1" "$2"; }

            node=.nvm/versions/node/v22.0.0
            program $node/bin/node 'exec sh "$@"'
            program $node/lib/node_modules/helper/cli.js 'echo nvm works' '/usr/bin/env node'
            link ../lib/node_modules/helper/cli.js $node/bin/helper

            program .pyenv/shims/python 'exec ~/.pyenv/libexec/pyenv python'
            program .pyenv/libexec/pyenv 'exec ~/.pyenv/versions/$(cat ~/.pyenv/version)/bin/$1'
            program .pyenv/versions/3.12.0/bin/python 'echo pyenv works'
            put .pyenv/version 3.12.0

            program .local/bin/mise 'exec ~/.local/share/mise/installs/go/$(sed -n "s/^go = //p" ~/.config/mise/config.toml)/bin/go'
            link ~/.local/bin/mise .local/share/mise/shims/go
            program .local/share/mise/installs/go/1/bin/go 'echo mise works'
            put .config/mise/config.toml '[env]
            TOKEN = "canary"
            [tools]
            go = 1'

            program .asdf/shims/ruby 'exec asdf ruby'
            program .asdf/bin/asdf 'exec ~/.asdf/installs/$1/$(cut -d" " -f2 ~/.tool-versions)/bin/$1'
            program .asdf/installs/ruby/3/bin/ruby 'echo asdf works'
            put .tool-versions 'ruby 3'

            maven=.sdkman/candidates/maven
            program $maven/3.9/bin/mvn 'grep -q "<settings" ${0%/*}/../conf/settings.xml && cat ${0%/*}/../lib/core'
            put $maven/3.9/bin/m2.conf ''; put $maven/3.9/lib/core 'sdkman works'
            put $maven/3.9/conf/settings.xml '<settings><servers><server><password>canary</password></server></servers></settings>'
            link 3.9 $maven/current

            program .cargo/bin/rustup 'exec ~/.rustup/toolchains/$(cat ~/.rustup/settings.toml)/bin/cargo'
            link rustup .cargo/bin/cargo
            program .rustup/toolchains/stable/bin/cargo 'echo rustup works'
            put .rustup/settings.toml stable

            program .linuxbrew/Cellar/jq/1/bin/jq 'cat ~/.linuxbrew/opt/lib/data'
            put .linuxbrew/Cellar/lib/1/data 'homebrew works'
            link ../Cellar/lib/1 .linuxbrew/opt/lib; link ../Cellar/jq/1/bin/jq .linuxbrew/bin/jq

            for file in .ssh/id_rsa .nvm/.npmrc $node/etc/npmrc .pyenv/versions/3.12.0/pip.conf .pyenv/.git/config \
                .local/share/mise/installs/go/1/.netrc .local/share/keyrings/login .asdf/installs/ruby/3/.gem/credentials \
                .sdkman/etc/config .sdkman/candidates/gradle/8/gradle.properties .cargo/credentials.toml \
                .linuxbrew/etc/npmrc .linuxbrew/Homebrew/.git/config .linuxbrew/var/db/data .local/bin/.env notes; do
              put $file canary
            done
            """;
    private static final String FOLDERS =
            ".nvm/versions/node/v22.0.0/bin .pyenv/shims .local/bin .local/share/mise/shims"
                    + " .asdf/shims .asdf/bin .sdkman/candidates/maven/current/bin .cargo/bin .linuxbrew/bin .ssh .";

    @AutoClose
    private static final Installation USER = new Installation(Account.ORDINARY);

    @BeforeAll
    static void install() {
        USER.exec("sh", "-ec", LAYOUTS).ok();
        USER.export(
                "PATH",
                Stream.of(FOLDERS.split(" "))
                        .map(folder -> USER.home().resolve(folder).normalize().toString())
                        .collect(Collectors.joining(":", "", ":/usr/bin:/bin")));
        USER.configure("agents: {helper: {command: [helper]}}");
    }

    @Test
    void everyToolchainRuns() {
        assertThat(Job.queue(USER, "helper; python; go; ruby; mvn; cargo; jq")
                        .output()
                        .lines())
                .containsExactly(
                        "nvm works",
                        "pyenv works",
                        "mise works",
                        "asdf works",
                        "sdkman works",
                        "rustup works",
                        "homebrew works");
    }

    @Test
    void anAgentThatNvmInstalledRuns() {
        Job job = Job.queue(USER, "", "agents", List.of("helper"));

        assertThat(job.attempt().path("finalMessage").asText()).isEqualTo("nvm works");
    }

    @Test
    void noCredentialShowsAndNoProgramIsWritable() {
        assertThat(Job.queue(USER, "grep -rls canary ~ || true; find ~ -type f -executable -writable")
                        .output())
                .isEmpty();
    }

    @Test
    void aManagersWholeFolderCanBeListedWithoutItsCredentials() {
        USER.write(USER.data().resolve("profiles/listed.yaml"), "home: {readOnly: [.nvm, .cargo, .pyenv/.git/config]}");

        assertThat(Job.queue(USER, "(cd; grep -rls canary .)", "profile", "listed")
                        .output())
                .isEqualTo("./.pyenv/.git/config\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/workspace", "/usr", "$(dirname ~)/data", "../../../../../home/.ssh"})
    void aLinkLeftBySetupRedirectsNoLaterMount(String target) {
        String checksums = "cd; find .ssh .pyenv .cargo -type f -exec sha256sum {} + -o -print";
        String before = USER.exec("sh", "-c", checksums).ok().out();
        String setup = "for name in .pyenv .cargo; do mv ~/$name ~/$name.old && ln -s %s ~/$name || exit; done";

        Job job = Job.queue(
                USER, "python; cargo; find ~/.pyenv ~/.cargo -maxdepth 0 -type l", "setup", setup.formatted(target));

        assertThat(job.output()).isEqualTo("pyenv works\nrustup works\n");
        assertThat(USER.repository().files(job.attempt())).containsExactly("README.md", "finished.txt");
        assertThat(USER.exec("sh", "-c", checksums).ok().out()).isEqualTo(before);
        assertThat(USER.data().resolve("versions")).doesNotExist();
    }
}
