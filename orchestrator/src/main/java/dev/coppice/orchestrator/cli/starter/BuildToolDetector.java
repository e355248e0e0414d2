package dev.coppice.orchestrator.cli.starter;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Guesses a project's commands from the files in its folder. It runs nothing, and copies no text from them. */
public final class BuildToolDetector {
    private final ProjectFiles files;
    private final SetupInputsDetector inputs;

    public BuildToolDetector(Path folder) {
        files = new ProjectFiles(folder);
        inputs = new SetupInputsDetector(files);
    }

    /** The nearest folder from {@code start} up to {@code top} that is a project of its own, as against a part of a larger build. */
    public static Path projectAround(Path start, Path top) {
        return Stream.iterate(start, folder -> !folder.equals(top), Path::getParent)
                .filter(folder -> {
                    BuildToolDetector own = new BuildToolDetector(folder);
                    List<String> sources = own.detect().sources();
                    return !sources.isEmpty()
                            && (own.hasLockFile()
                                    || Stream.iterate(
                                                    folder.getParent(),
                                                    above -> above != null && above.startsWith(top),
                                                    Path::getParent)
                                            .noneMatch(
                                                    above -> sources.stream().anyMatch(new ProjectFiles(above)::has)));
                })
                .findFirst()
                .orElse(top);
    }

    private boolean hasLockFile() {
        return !files.present(
                        "package-lock.json",
                        "pnpm-lock.yaml",
                        "yarn.lock",
                        "bun.lock",
                        "uv.lock",
                        "poetry.lock",
                        "Cargo.lock",
                        "go.mod",
                        "Gemfile.lock",
                        "mix.lock",
                        "requirements.txt")
                .isEmpty();
    }

    public DetectedBuildCommands detect() {
        DetectedBuildCommands languages = Stream.of(
                        node(),
                        python(),
                        java(),
                        when("Cargo.toml", "cargo fetch", "cargo test"),
                        when("go.mod", "go mod download", "go test ./...").reading(inputs.go()),
                        ruby(),
                        when("mix.exs", "mix deps.get", "mix test"),
                        when(
                                "CMakeLists.txt",
                                null,
                                "cmake -B build && cmake --build build -j $(nproc) && ctest --test-dir build --output-on-failure"))
                .reduce(DetectedBuildCommands.NONE, DetectedBuildCommands::and);
        // A project's own target knows better than a guess how to run its tests.
        return make().map(make -> new DetectedBuildCommands(
                                languages.sources(), languages.setup(), languages.setupInputs(), null)
                        .and(make))
                .orElse(languages);
    }

    private DetectedBuildCommands when(String file, @Nullable String setup, @Nullable String check) {
        return files.has(file) ? new DetectedBuildCommands(file, setup, check) : DetectedBuildCommands.NONE;
    }

    private DetectedBuildCommands node() {
        if (files.has("pnpm-lock.yaml")) {
            return node("pnpm install --frozen-lockfile", "pnpm test");
        }
        if (files.has("yarn.lock")) {
            return node(
                    files.has(".yarnrc.yml") ? "yarn install --immutable" : "yarn install --frozen-lockfile",
                    "yarn test");
        }
        if (files.has("bun.lock") || files.has("bun.lockb")) {
            return node("bun install --frozen-lockfile", "bun run test");
        }
        return node(
                files.has("package-lock.json") || files.has("npm-shrinkwrap.json") ? "npm ci" : "npm install",
                "npm test");
    }

    private DetectedBuildCommands node(String install, String test) {
        String script = files.json("package.json").at("/scripts/test").asText();
        // `npm init` writes a test script that only fails.
        return when("package.json", install, script.isBlank() || script.contains("no test specified") ? null : test)
                .reading(inputs.node());
    }

    private DetectedBuildCommands python() {
        if (files.has("uv.lock")) {
            return new DetectedBuildCommands("uv.lock", "uv sync", pythonTests("uv run python")).reading(inputs.uv());
        }
        if (files.has("poetry.lock")) {
            return new DetectedBuildCommands("poetry.lock", "poetry install", pythonTests("poetry run python"));
        }
        List<String> lists = files.present("requirements.txt", "requirements-dev.txt");
        List<String> sources = lists.isEmpty() ? files.present("pyproject.toml", "setup.py") : lists;
        if (sources.isEmpty()) {
            return DetectedBuildCommands.NONE;
        }
        String packages = lists.isEmpty() ? "-e ." : "-r " + String.join(" -r ", lists);
        return new DetectedBuildCommands(
                        sources,
                        "python3 -m venv .venv && .venv/bin/pip install " + packages + (usesPytest() ? " pytest" : ""),
                        pythonTests(".venv/bin/python"))
                .reading(inputs.requirements(lists));
    }

    private @Nullable String pythonTests(String python) {
        if (usesPytest()) {
            return python + " -m pytest";
        }
        return files.present("tests", "test").stream()
                .findFirst()
                .map(folder ->
                        python + " -m unittest discover" + (files.has(folder + "/__init__.py") ? "" : " -s " + folder))
                .orElse(null);
    }

    private boolean usesPytest() {
        return !files.present("pytest.ini", "conftest.py", "tests/conftest.py").isEmpty()
                || Stream.of(
                                "pyproject.toml",
                                "setup.py",
                                "setup.cfg",
                                "tox.ini",
                                "requirements.txt",
                                "requirements-dev.txt")
                        .anyMatch(file -> files.text(file).contains("pytest"));
    }

    private DetectedBuildCommands java() {
        if (files.has("pom.xml")) {
            return new DetectedBuildCommands("pom.xml", null, (files.has("mvnw") ? "./mvnw" : "mvn") + " -B verify");
        }
        List<String> gradle =
                files.present("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts");
        return gradle.isEmpty()
                ? DetectedBuildCommands.NONE
                : new DetectedBuildCommands(gradle, null, (files.has("gradlew") ? "./gradlew" : "gradle") + " test");
    }

    private DetectedBuildCommands ruby() {
        String check = files.has("spec")
                ? "bundle exec rspec"
                : files.has("Rakefile") && files.has("test") ? "bundle exec rake test" : null;
        // The system's gems are read-only in the sandbox.
        return when("Gemfile", "bundle config set path ~/.gem && bundle install", check)
                .reading(inputs.bundler());
    }

    private Optional<DetectedBuildCommands> make() {
        String makefile = files.text("Makefile");
        return Stream.of("test", "check")
                .filter(target -> Pattern.compile("(?m)^" + target + " *:(?!:?=)")
                        .matcher(makefile)
                        .find())
                .findFirst()
                .map(target -> new DetectedBuildCommands("Makefile", null, "make " + target));
    }
}
