package dev.coppice.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A registry on loopback with one package each for npm, Python, Maven and Cargo. Every request needs the token. */
public final class TokenRegistry implements AutoCloseable {
    public static final String TOKEN = "registry-token-7f3a9c";

    private static final String PACKAGES = """
        mkdir -p npm/@shop/greet/- simple/greet files maven/test/parent/1 cargo/gr/ee crates/greet/1.0.0 package greet-1.0.0/src greet-1.0.dist-info
        echo '{"name": "@shop/greet", "version": "1.0.0"}' >package/package.json; echo 'module.exports = "hello"' >package/index.js
        tar -czf npm/@shop/greet/-/greet-1.0.0.tgz package
        printf '{"name": "@shop/greet", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"name": "@shop/greet", "version": "1.0.0",
          "dist": {"tarball": "%s/npm/@shop/greet/-/greet-1.0.0.tgz", "shasum": "%.40s"}}}}' "$1" "$(sha1sum npm/@shop/greet/-/*)" >npm/@shop/greet/index.json

        echo 'print("hello")' >greet.py; : >greet-1.0.dist-info/RECORD
        printf 'Metadata-Version: 2.1\\nName: greet\\nVersion: 1.0\\n' >greet-1.0.dist-info/METADATA
        printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n' >greet-1.0.dist-info/WHEEL
        python3 -m zipfile -c files/greet-1.0-py3-none-any.whl greet.py greet-1.0.dist-info
        echo '<!DOCTYPE html><a href="/files/greet-1.0-py3-none-any.whl">greet-1.0-py3-none-any.whl</a>' >simple/greet/index.html

        echo '<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>parent</artifactId><version>1</version>
          <packaging>pom</packaging></project>' >maven/test/parent/1/parent-1.pom

        printf '[package]\\nname = "greet"\\nversion = "1.0.0"\\n' >greet-1.0.0/Cargo.toml; : >greet-1.0.0/src/lib.rs
        tar -czf crates/greet/1.0.0/download greet-1.0.0
        printf '{"dl": "%s/crates", "auth-required": true}' "$1" >cargo/config.json
        printf '{"name": "greet", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "%.64s"}\\n' "$(sha256sum crates/greet/1.0.0/download)" >cargo/gr/ee/greet
        """;
    private static final String CERTIFICATES = """
        key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
        openssl req -x509 $key -subj /CN=company -keyout authority.key -out authority.pem
        openssl req -x509 $key -subj /CN=registry -CA authority.pem -CAkey authority.key -keyout server.key -out server.pem \\
          -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false
        openssl pkcs12 -export -in server.pem -inkey server.key -out server.p12 -passout pass:made-up
        """;

    private final Path folder;
    private final List<String> withToken = new CopyOnWriteArrayList<>();
    private final Loopback server;

    public TokenRegistry(boolean tls) throws IOException, GeneralSecurityException {
        folder = Files.createTempDirectory(Product.scratch(), "registry");
        server = new Loopback(this::serve, tls ? context() : null);
        Running.host("bash", "-ec", "cd \"$0\"\n" + PACKAGES, folder.toString(), origin());
    }

    private SSLContext context() throws IOException, GeneralSecurityException {
        Running.host("bash", "-ec", "cd \"$0\"\n" + CERTIFICATES, folder.toString());
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        char[] password = "made-up".toCharArray();
        keys.init(KeyStore.getInstance(folder.resolve("server.p12").toFile(), password), password);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        return context;
    }

    public String origin() {
        return server.origin();
    }

    /** The certificate that vouches for it, if it speaks TLS. */
    public Path authority() {
        return folder.resolve("authority.pem");
    }

    /** Each request as a method and a path. */
    public List<String> withToken() {
        return List.copyOf(withToken);
    }

    private void serve(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        String sent = Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), "");
        boolean admitted = List.of(
                        TOKEN,
                        "Bearer " + TOKEN,
                        "Basic " + Base64.getEncoder().encodeToString(("ann:" + TOKEN).getBytes(UTF_8)))
                .contains(sent);
        if (admitted) {
            withToken.add(exchange.getRequestMethod() + " " + path);
        }
        Path named = folder.resolve(path.substring(1));
        Optional<Path> file = Stream.of(named, named.resolve("index.json"), named.resolve("index.html"))
                .filter(Files::isRegularFile)
                .findFirst();
        if (!admitted || file.isEmpty()) {
            Loopback.reply(exchange, admitted ? 404 : 401, "application/json", "{\"error\": \"not for " + sent + "\"}");
            return;
        }
        boolean head = exchange.getRequestMethod().equals("HEAD");
        exchange.getResponseHeaders()
                .set("Content-Type", file.get().endsWith("index.html") ? "text/html" : "application/json");
        exchange.getResponseHeaders().set("Set-Cookie", "session=" + TOKEN.toUpperCase(Locale.ROOT));
        try (exchange) {
            exchange.sendResponseHeaders(200, head ? -1 : Files.size(file.get()));
            if (!head) {
                Files.copy(file.get(), exchange.getResponseBody());
            }
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
