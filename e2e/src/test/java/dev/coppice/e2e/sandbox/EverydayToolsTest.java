package dev.coppice.e2e.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Ordinary habits of a developer's machine that must neither leak nor get in the way. */
class EverydayToolsTest {
    private final Installation user = new Installation();

    @AfterEach
    void remove() {
        user.close();
    }

    private void write(String file, String text) {
        user.write(user.home().resolve(file), text);
    }

    private String output(String script) {
        return user.log(user.run(script).path("id").asText());
    }

    @Test
    void passwordsStayOutOfExecutableFilesAndMavensCache() {
        write(".local/bin/credentials.json", "made-up-password");
        write(".local/bin/token", "#!/bin/sh\necho a program\n");
        user.exec("chmod", "+x", user.home() + "/.local/bin/credentials.json").ok();
        String url = "http://ann:made-up-password@mirror.test/";
        write(
                ".m2/settings.xml",
                "<settings><mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf><url>" + url
                        + "</url></mirror></mirrors></settings>");
        write(".m2/repository/a/a.pom.lastUpdated", url);

        assertThat(output("token; grep -r password ~")).contains("a program").doesNotContain("made-up-password");
    }

    @Test
    void listedToolSettingsAreKeptAndGetTheProxy() {
        write(".npmrc", "registry=http://mirror.test/\nlegacy-peer-deps=true\n");
        write(".gradle/gradle.properties", "org.gradle.jvmargs=-Xmx1g\nsystemProp.http.proxyHost=company.test\n");
        write(
                ".m2/settings.xml",
                "<settings><offline>true</offline><proxies><proxy><host>company.test</host></proxy></proxies></settings>");
        user.configure("sandbox: {home: {copy: [.npmrc, .gradle/gradle.properties, .m2/settings.xml]}}");

        assertThat(output("cat ~/.npmrc ~/.gradle/gradle.properties ~/.m2/settings.xml"))
                .contains(
                        "legacy-peer-deps",
                        "-Xmx1g",
                        "<offline>",
                        "systemProp.http.proxyHost=127.0.0.1",
                        "<host>127.0.0.1</host>")
                .doesNotContain("company.test");
    }

    @Test
    void variablesTemporaryFilesCertificatesAndVirtualEnvironmentsWork() {
        write("certificates/company.crt", "a certificate\n");
        write("project/.venv/pyvenv.cfg", "");
        write("project/.venv/bin/tool", "#!/bin/sh\necho the checkout\n");
        user.export("SSL_CERT_FILE", user.home() + "/certificates/company.crt")
                .export("PATH", user.repository().path() + "/.venv/bin:/usr/bin:/bin")
                .configure("sandbox: {env: {input: data.csv, never: ever}}");

        assertThat(output("""
                echo "$input $never"; mktemp -p /var/tmp; cat "$SSL_CERT_FILE"
                mkdir -p .venv/bin; printf '#!/bin/sh\\necho the worktree\\n' >.venv/bin/tool; chmod +x .venv/bin/tool; tool
                """)).contains("data.csv ever", "/var/tmp/tmp.", "a certificate", "the worktree");
    }

    @Test
    void aRootfsIsAnImageAndNothingElse() {
        user.configure("sandbox: {rootfs: '" + user.data() + "'}");
        assertThat(user.run("true").path("reason").asText()).contains("Coppice's own files");

        write("saved/manifest.json", "[]");
        user.configure("sandbox: {rootfs: ~/saved}");
        assertThat(user.run("true").path("reason").asText()).contains("docker export");
    }
}
