package dev.coppice.worker.packages;

import dev.coppice.worker.spec.Registry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** pip's indexes, from its files in the order in which pip reads them, and then its variables. */
final class PipRegistrySettings implements PackageManagerSettings {
    private static final String INDEX = "index-url";
    private static final String EXTRA = "extra-index-url";
    private static final String LINKS = "find-links";
    private static final String TRUSTED = "trusted-host";
    private static final Pattern SPACES = Pattern.compile("\\s+");
    private static final Pattern SETTING = Pattern.compile("\\s*(?:--)?([\\w-]+)\\s*[=:](.*)");

    private final HostPackageEnvironment machine;
    private final Map<String, String> bySectionAndName = new HashMap<>();

    PipRegistrySettings(HostPackageEnvironment machine) {
        this.machine = machine;
        read(machine.root().resolve("etc/xdg/pip/pip.conf"));
        read(machine.root().resolve("etc/pip.conf"));
        Optional<Path> chosen = machine.pathVariable("PIP_CONFIG_FILE").filter(Files::exists);
        if (chosen.isPresent()) {
            read(chosen.get());
        } else {
            read(machine.home().resolve(".pip/pip.conf"));
            read(machine.configFolder().resolve("pip/pip.conf"));
        }
    }

    private void read(Path file) {
        String section = "";
        String key = "";
        int keyIndent = Integer.MAX_VALUE;
        for (String line : HostPackageEnvironment.text(file).lines().toList()) {
            int indent = line.length() - line.stripLeading().length();
            Matcher setting = SETTING.matcher(line);
            if (line.matches("\\s*([#;].*)?")) {
                continue;
            }
            if (indent > keyIndent) {
                bySectionAndName.merge(key, " " + line.strip(), String::concat);
            } else if (line.strip().startsWith("[")) {
                section = line.strip();
                keyIndent = Integer.MAX_VALUE;
            } else if (setting.matches()) {
                key = section + setting.group(1).toLowerCase(Locale.ROOT).replace('_', '-');
                keyIndent = indent;
                bySectionAndName.put(key, setting.group(2).strip());
            }
        }
    }

    private String value(String name) {
        return machine.variable(variable(name))
                .orElse(bySectionAndName.getOrDefault(
                        "[install]" + name, bySectionAndName.getOrDefault("[global]" + name, "")));
    }

    private Stream<String> words(String name) {
        return SPACES.splitAsStream(value(name)).filter(word -> !word.isEmpty());
    }

    private static String variable(String name) {
        return "PIP_" + name.toUpperCase(Locale.ROOT).replace('-', '_');
    }

    @Override
    public Stream<Registry> registries() {
        List<String> unverified = words(TRUSTED).toList();
        return Stream.concat(words(INDEX), words(EXTRA))
                .flatMap(text -> SanitizedRegistryUrl.parse(text).stream()
                        .flatMap(url -> url.as(
                                Registry.Kind.PYTHON,
                                RegistryAuthHeaders.first(
                                        RegistryAuthHeaders.inUrl(text),
                                        RegistryAuthHeaders.inNetrc(machine, url.host())),
                                !unverified.contains(url.host()) && !unverified.contains(url.service()))));
    }

    @Override
    public Stream<Path> folders() {
        // An index links to files beside it.
        return Stream.of(INDEX, EXTRA, LINKS)
                .flatMap(this::words)
                .flatMap(this::folder)
                .flatMap(folder -> folder.endsWith("simple")
                        ? Stream.of(folder, folder.resolveSibling("packages"), folder.resolveSibling("files"))
                        : Stream.of(folder));
    }

    private Stream<Path> folder(String word) {
        return machine.file(word.replaceFirst("^file://", ""));
    }

    @Override
    public Stream<Path> authorities() {
        return machine.file(value("cert"));
    }

    @Override
    public Stream<SanitizedRegistryUrl> defaults() {
        if (SanitizedRegistryUrl.allIn(value(INDEX)).findAny().isPresent()) {
            return Stream.empty();
        }
        return DefaultRegistryQuery.ask(
                machine,
                "python3",
                "-I",
                "-B",
                "-c",
                "from pip._internal.models.index import PyPI as i;"
                        + " print(i.simple_url, 'https://' + i.file_storage_domain)");
    }

    @Override
    public void addTo(SandboxPackageConfig setup, @Nullable Integer proxyPort) {
        for (String name : List.of(INDEX, EXTRA, LINKS)) {
            put(
                    setup,
                    name,
                    words(name)
                            .flatMap(word -> folder(word).findAny().isPresent()
                                    ? Stream.of(word)
                                    : SanitizedRegistryUrl.allIn(word).map(SanitizedRegistryUrl::url)));
        }
        put(setup, TRUSTED, words(TRUSTED).filter(host -> host.matches("[\\w.:\\[\\]-]+")));
    }

    private static void put(SandboxPackageConfig setup, String name, Stream<String> words) {
        words.forEach(word -> setup.env().merge(variable(name), word, (before, next) -> before + " " + next));
    }
}
