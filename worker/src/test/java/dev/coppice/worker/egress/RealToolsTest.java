package dev.coppice.worker.egress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.packages.SandboxPackageConfig;
import dev.coppice.worker.packages.UserRegistrySettings;
import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.RegistryAccess;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Real tools, in a sandbox whose only way out is the socket, set up from a made-up user's settings. */
class RealToolsTest extends EgressFixture {
    private static final String SOCAT = """
            socat -b 131072 TCP-LISTEN:3128,bind=127.0.0.1,fork,reuseaddr,nodelay UNIX-CONNECT:"$1" &
            until grep -q ':0C38 00000000:0000 0A' /proc/net/tcp; do sleep .01; done
            """;

    private final Map<String, Buffer> served = new ConcurrentHashMap<>();
    private Path folder;

    @BeforeEach
    void serveFiles() {
        folder = socket.getParent();
        network.name("mirror.test", "10.0.0.9");
        answerWith(request -> request.response()
                .setStatusCode(served.containsKey(request.path()) ? 200 : 404)
                .end(served.getOrDefault(request.path(), Buffer.buffer())));
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.writeString(folder.resolve(name), text);
    }

    private String run(String script) throws Exception {
        Map<String, String> user = Map.of("JAVA_HOME", System.getProperty("java.home"));
        UserRegistrySettings settings = UserRegistrySettings.read(folder.resolve("user"), user);
        registries = new RegistryAccess(settings.registries(), null);
        open(NetworkMode.ALLOWLIST);
        SandboxPackageConfig setup = settings.toolSetup(3128);
        for (Map.Entry<String, String> file : setup.files().entrySet()) {
            write("home/" + file.getKey(), file.getValue());
        }
        List<String> command = new ArrayList<>(List.of(
                "bwrap --unshare-all --die-with-parent --ro-bind / / --proc /proc --dev /dev --tmpfs /tmp".split(" ")));
        command.addAll(List.of("--bind", folder.toString(), folder.toString(), "--chdir", folder.toString()));
        for (Map.Entry<Path, String> file : setup.replacements().entrySet()) {
            Path copy = Files.writeString(Files.createTempFile(folder, "jdk", ""), file.getValue());
            command.addAll(List.of("--ro-bind", copy.toString(), file.getKey().toString()));
        }
        command.addAll(List.of("timeout", "100", "sh", "-ec", SOCAT + script, "sh", socket.toString()));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().keySet().retainAll(Set.of("PATH"));
        builder.environment().putAll(user);
        builder.environment().putAll(setup.env());
        builder.environment().put("HOME", folder.resolve("home").toString());
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    @Test
    void npmInstallsFromTheUsersRegistry() throws Exception {
        write("user/.npmrc", "registry=http://mirror.test:4873/\n//mirror.test:4873/:_authToken=made-up\n");
        write("package/package.json", "{\"name\":\"leaf\",\"version\":\"1.0.0\"}");
        Process tar = new ProcessBuilder("tar", "-C", folder.toString(), "-cz", "package").start();
        served.put("/leaf.tgz", Buffer.buffer(tar.getInputStream().readAllBytes()));
        served.put("/leaf", Buffer.buffer("""
                {"name":"leaf","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":
                  {"name":"leaf","version":"1.0.0","dist":{"tarball":"http://mirror.test:4873/leaf.tgz"}}}}"""));
        write("package.json", "{}");

        run("npm install --no-audit --no-update-notifier leaf");

        assertThat(folder.resolve("node_modules/leaf/package.json")).exists();
        assertThat(seen).allMatch(request -> "Bearer made-up".equals(request.header("authorization")));
        assertThat(listener.reached).containsOnly("mirror.test:4873");
    }

    @Test
    void mavenResolvesFromTheUsersMirror() throws Exception {
        write("user/.m2/settings.xml", """
                <settings><mirrors><mirror>
                  <id>own</id><mirrorOf>*</mirrorOf><url>http://ann:made-up@mirror.test:8081/m</url>
                </mirror></mirrors></settings>""");
        String parent = "<groupId>g</groupId><artifactId>parent</artifactId><version>1</version>";
        String pom = "<project><modelVersion>4.0.0</modelVersion>%s<packaging>pom</packaging></project>";
        served.put("/m/g/parent/1/parent-1.pom", Buffer.buffer(pom.formatted(parent)));
        write("pom.xml", pom.formatted("<parent>" + parent + "<relativePath/></parent><artifactId>child</artifactId>"));

        // The JVM takes its home from the password file, which this sandbox does not replace.
        String output = run("MAVEN_OPTS=\"$MAVEN_OPTS -Duser.home=$HOME\" mvn -B validate");

        assertThat(output).contains("BUILD SUCCESS").doesNotContain("Picked up");
        assertThat(seen).allMatch(request -> "Basic YW5uOm1hZGUtdXA=".equals(request.header("authorization")));
        assertThat(listener.reached).containsOnly("mirror.test:8081");
    }

    @Test
    void aBareJvmFindsTheProxyWithoutABannerAndGitIsToldWhatToAllow() throws Exception {
        write("user/.npmrc", "registry=http://mirror.test/");
        served.put("/file", Buffer.buffer("fetched"));
        write("Get.java", """
                class Get {
                    public static void main(String[] a) throws Exception {
                        java.net.URI.create("http://mirror.test/file").toURL().openStream().transferTo(System.out);
                        System.out.println(java.net.ProxySelector.getDefault()
                                .select(java.net.URI.create("http://localhost:1/")));
                    }
                }""");

        String output = run("\"$JAVA_HOME/bin/java\" Get.java; git ls-remote http://other.test/r.git || true");

        assertThat(output).startsWith("fetched[DIRECT]").contains("--allow other.test");
        assertThat(seen).noneMatch(request -> request.header("authorization") != null);
        assertThat(listener.refused).containsExactly("other.test");
    }
}
