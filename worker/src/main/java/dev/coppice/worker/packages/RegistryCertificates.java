package dev.coppice.worker.packages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.journal.TextListHash;
import dev.coppice.worker.mounts.ToolchainExposer;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.Registry;
import dev.coppice.worker.spec.RegistryAccess;
import dev.coppice.worker.threads.SingleFlight;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/**
 * Lets the proxy open TLS to the user's registries, so that it can add a token while every URL and lock file stays as it
 * is. Only sandboxes trust the authority, and its key is thrown away once it has signed for those names. Blocks.
 */
public record RegistryCertificates(Path folder) {
    private static final Path INSIDE = Path.of("/run/coppice/trust");
    private static final String SHOWN = "public";
    private static final String BUNDLE = "bundle.pem";
    private static final String JAVA_BUNDLE = "bundle.jks";
    private static final List<Path> SYSTEM_BUNDLES = Stream.of(
                    "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem")
            .map(Path::of)
            .toList();
    private static final SingleFlight<Path, Boolean> MAKING = new SingleFlight<>();

    /** Empty if no registry speaks TLS. {@code authorities} are the files of certificates that the user's settings name. */
    public static Optional<RegistryCertificates> of(Path parent, List<Registry> registries, List<Path> authorities)
            throws IOException {
        List<String> names = registries.stream()
                .filter(Registry::usesTls)
                .map(registry -> registry.url().getHost())
                .map(host -> host.matches("[\\d.]+|\\[.*") ? "ip:" + host.replaceAll("[\\[\\]]", "") : "dns:" + host)
                .distinct()
                .sorted()
                .toList();
        if (names.isEmpty()) {
            return Optional.empty();
        }
        List<Path> files = Stream.concat(SYSTEM_BUNDLES.stream(), authorities.stream())
                .filter(Files::isRegularFile)
                .distinct()
                .toList();
        // The year is in the name so that no certificate gets near its end.
        Path folder = parent.resolve(TextListHash.of(List.of(
                names,
                files,
                files.stream().map(file -> file.toFile().lastModified()).toList(),
                Year.now(ZoneOffset.UTC))));
        MAKING.join(folder, () -> Files.exists(folder) || make(folder, names, files));
        return Optional.of(new RegistryCertificates(folder));
    }

    private static boolean make(Path folder, List<String> names, List<Path> files) throws IOException {
        Path draft = Files.createTempDirectory(FileTrees.createPrivate(folder.resolveSibling("")), "new-");
        try {
            Set<Certificate> trusted = trustedIn(files);
            writeTrustStore(draft.resolve(RegistryAccess.TRUST_STORE), trusted);
            trusted.add(makeServerKey(draft.resolve(RegistryAccess.KEY_STORE), names));
            Path shown = Files.createDirectory(draft.resolve(SHOWN));
            writeTrustStore(shown.resolve(JAVA_BUNDLE), trusted);
            StringBuilder pem = new StringBuilder();
            for (Certificate certificate : trusted) {
                pem.append("-----BEGIN CERTIFICATE-----\n")
                        .append(Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(certificate.getEncoded()))
                        .append("\n-----END CERTIFICATE-----\n");
            }
            write(shown.resolve(BUNDLE), pem.toString().getBytes(UTF_8));
            // A shell beside the server may have been first.
            return draft.toFile().renameTo(folder.toFile());
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot make a certificate for your package registries: " + e.getMessage(), e);
        } finally {
            FileTrees.delete(draft);
        }
    }

    private static Set<Certificate> trustedIn(List<Path> files) throws IOException, GeneralSecurityException {
        TrustManagerFactory java = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        java.init((KeyStore) null);
        Set<Certificate> trusted =
                new LinkedHashSet<>(List.of(((X509TrustManager) java.getTrustManagers()[0]).getAcceptedIssuers()));
        for (Path file : files) {
            try (InputStream in = Files.newInputStream(file)) {
                trusted.addAll(CertificateFactory.getInstance("X.509").generateCertificates(in));
            } catch (CertificateException | AccessDeniedException e) {
                HostPackageEnvironment.skipped(file);
            }
        }
        return trusted;
    }

    /** Returns the authority's certificate. Java can make certificates only through its keytool. */
    private static Certificate makeServerKey(Path file, List<String> names)
            throws IOException, GeneralSecurityException {
        keytool(
                file,
                "authority",
                "-dname",
                "CN=Coppice sandbox authority",
                "-ext",
                "bc:c=ca:true",
                "-ext",
                "ku:c=keyCertSign,cRLSign");
        keytool(
                file,
                "server",
                "-dname",
                "CN=Coppice registry proxy",
                "-signer",
                "authority",
                "-ext",
                "san=" + String.join(",", names),
                "-ext",
                "eku=serverAuth");
        KeyStore keys = KeyStore.getInstance(file.toFile(), RegistryAccess.PASSWORD.toCharArray());
        Certificate authority = keys.getCertificate("authority");
        keys.deleteEntry("authority");
        store(keys, file);
        return authority;
    }

    private static void keytool(Path file, String alias, String... options) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin/keytool").toString(),
                "-J-XX:TieredStopAtLevel=1",
                "-genkeypair",
                "-keyalg",
                "EC",
                "-groupname",
                "secp256r1",
                "-startdate",
                "-1d",
                "-validity",
                "800",
                "-storetype",
                "PKCS12",
                "-keystore",
                file.toString(),
                "-storepass",
                RegistryAccess.PASSWORD,
                "-alias",
                alias));
        command.addAll(List.of(options));
        HostCommand.Result<String> result =
                HostCommand.run(command, Map.of("LC_ALL", "C.UTF-8"), Duration.ofMinutes(2));
        if (!result.succeeded()) {
            throw new IOException("cannot make a certificate for your package registries: "
                    + result.output().strip() + result.errors());
        }
    }

    /** Unlike PKCS12, JKS can be read without its password. */
    private static void writeTrustStore(Path file, Set<Certificate> trusted)
            throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        for (Certificate certificate : trusted) {
            store.setCertificateEntry("authority-" + store.size(), certificate);
        }
        store(store, file);
    }

    private static void store(KeyStore store, Path file) throws IOException, GeneralSecurityException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        store.store(bytes, RegistryAccess.PASSWORD.toCharArray());
        write(file, bytes.toByteArray());
    }

    private static void write(Path file, byte[] bytes) throws IOException {
        Files.write(
                file, bytes, StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.SYNC);
    }

    public Mount mount() {
        return Mount.readOnly(folder.resolve(SHOWN), INSIDE);
    }

    /** The same, with every tool trusting the authority beside the user's own. */
    public SandboxPackageConfig trustedIn(SandboxPackageConfig tools) {
        Map<String, String> env = new TreeMap<>(tools.env());
        Stream.concat(ToolchainExposer.TRUST_VARIABLES.stream(), Stream.of("CARGO_HTTP_CAINFO"))
                .forEach(name -> env.put(name, INSIDE.resolve(BUNDLE).toString()));
        ProxySettingsWriter.LAUNCHER_VARIABLES.forEach(
                name -> env.merge(name, " -Djavax.net.ssl.trustStore=" + INSIDE.resolve(JAVA_BUNDLE), String::concat));
        return new SandboxPackageConfig(env, tools.files(), tools.replacements());
    }
}
