package dev.coppice.orchestrator.cli.starter;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists all that an install reads, if the project's files show that it reads no source. Each method returns null otherwise. */
record SetupInputsDetector(ProjectFiles files) {
    private static final List<String> INSTALL_SCRIPTS = List.of(
            "preinstall",
            "install",
            "postinstall",
            "prepublish",
            "preprepare",
            "prepare",
            "postprepare",
            "pnpm:devPreinstall",
            "dependencies");
    /** These choose the version of the tool itself. */
    private static final List<String> VERSION_FILES = List.of(".tool-versions", "mise.toml", ".mise.toml");

    @Nullable
    List<String> node() {
        boolean workspaces = files.json("package.json").has("workspaces") || files.has("pnpm-workspace.yaml");
        Optional<List<String>> manifests =
                workspaces ? files.everywhere("package.json") : Optional.of(List.of("package.json"));
        if (manifests.isEmpty()
                || !manifests.get().stream().allMatch(this::needsOnlyItself)
                || files.has(".pnpmfile.cjs")
                || Stream.of("pnpm-workspace.yaml", ".npmrc")
                        .anyMatch(file -> files.mentions(file, "(?i)inject|\\b(file|link):"))
                || hasPatchesElsewhere()) {
            return null;
        }
        return with(
                List.of(
                        workspaces ? "**/package.json" : "package.json",
                        "*lock*",
                        "npm-shrinkwrap.json",
                        ".npmrc",
                        ".yarn*",
                        "pnpm-workspace.yaml",
                        "patches",
                        ".nvmrc",
                        ".node-version"),
                "bunfig.toml");
    }

    private boolean hasPatchesElsewhere() {
        return Stream.of("package.json", "pnpm-workspace.yaml")
                .anyMatch(file -> files.mentions(file, "(?m)^(?!.*patches/).*\\.patch\\b"));
    }

    /** A workspace's programs are linked only if their files are there. */
    private boolean needsOnlyItself(String manifest) {
        JsonNode json = files.json(manifest);
        return json.isObject()
                && !files.has(Path.of(manifest).resolveSibling("binding.gyp").toString())
                && INSTALL_SCRIPTS.stream()
                        .allMatch(script ->
                                json.path("scripts").path(script).asText().matches("|husky( install)?"))
                && !json.has("dependenciesMeta")
                && (manifest.equals("package.json")
                        || !(json.has("bin") || json.path("directories").has("bin")))
                && json.propertyStream()
                        .filter(section -> section.getKey().matches("(?i).*dependencies|overrides|resolutions|pnpm"))
                        .noneMatch(section ->
                                section.getValue().toString().matches("(?s).*\"(file:|link:|portal:|\\.\\.?/).*"));
    }

    @Nullable
    List<String> requirements(List<String> lists) {
        return lists.isEmpty()
                        || lists.stream()
                                .anyMatch(
                                        list -> files.mentions(
                                                list,
                                                "(?m)^\\s*(-[ercf]|--(editable|requirement|constraint|find-links)|[./]|[\\w-]+/)|file:|\\.(whl|zip|gz)\\s*$"))
                ? null
                : with(lists, ".python-version");
    }

    /** Only a project that is not itself installed. */
    @Nullable
    List<String> uv() {
        return files.mentions("uv.lock", "virtual = \"\\.\"")
                        && !files.mentions("uv.lock", "\\b(editable|directory|path) = |virtual = \"(?!\\.\")")
                ? with(List.of("pyproject.toml", "uv.lock"), "uv.toml", ".python-version")
                : null;
    }

    @Nullable
    List<String> go() {
        return files.has("go.work") || files.mentions("go.mod", "=>\\s*[./]")
                ? null
                : with(List.of("go.mod", "go.sum"));
    }

    @Nullable
    List<String> bundler() {
        return files.mentions("Gemfile", "gemspec|\\bpath\\b|eval|require_relative|File\\.|file:")
                ? null
                : with(List.of("Gemfile", "Gemfile.lock"), ".ruby-version", ".bundle", "vendor/cache");
    }

    /** Node's list also names absent files, since a patch or lock file that comes later changes an install without an error. */
    private List<String> with(List<String> always, String... ifPresent) {
        return Stream.of(
                        always,
                        files.present(ifPresent),
                        VERSION_FILES.stream().filter(files::has).toList())
                .flatMap(List::stream)
                .toList();
    }
}
