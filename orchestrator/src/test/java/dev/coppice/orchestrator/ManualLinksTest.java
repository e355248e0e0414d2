package dev.coppice.orchestrator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Links lead somewhere, also in the packages, which hold only some of the checkout's files. */
class ManualLinksTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)]+)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");
    private static final Pattern MENTION = Pattern.compile("\\bdocs/[\\w-]+\\.md(#[\\w-]+)?");

    private static List<Path> filesUnder(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile).toList();
        }
    }

    private static List<Path> packaged() throws IOException {
        List<Path> files = new ArrayList<>();
        String descriptor = Files.readString(Path.of("src/main/dist/tarball.xml"));
        for (MatchResult include : Pattern.compile("<include>([^<*]+)")
                .matcher(descriptor)
                .results()
                .toList()) {
            files.addAll(filesUnder(ROOT.resolve(include.group(1))));
        }
        return files;
    }

    private static String prose(Path page) throws IOException {
        return Files.readString(page).replaceAll("(?ms)^```.*?^```", "");
    }

    /** Anchors are made as GitHub makes them. */
    private static boolean resolves(Path page, String link, List<Path> packaged) throws IOException {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]).normalize();
        return packaged.contains(target)
                && (parts.length == 1
                        || HEADING.matcher(prose(target))
                                .results()
                                .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
                                .map(title -> title.replaceAll("[^\\w -]", "").replace(' ', '-'))
                                .anyMatch(parts[1]::equals));
    }

    @Test
    void everyLinkLeadsToAPackagedFileAndItsHeading() throws IOException {
        List<Path> packaged = packaged();
        List<String> dead = new ArrayList<>();
        for (Path page : packaged.stream()
                .filter(file -> file.toString().endsWith(".md"))
                .toList()) {
            for (MatchResult link : LINK.matcher(prose(page)).results().toList()) {
                if (!resolves(page, link.group(1), packaged)) {
                    dead.add(ROOT.relativize(page) + ": " + link.group(1));
                }
            }
        }
        assertThat(packaged).contains(ROOT.resolve("CHANGELOG.md"), ROOT.resolve("docs/tutorial.md"));
        assertThat(dead).isEmpty();
    }

    @Test
    void everyPageThatTheSourcesNameExists() throws IOException {
        List<Path> packaged = packaged();
        List<String> dead = new ArrayList<>();
        for (String folder :
                List.of("bin", "orchestrator/src/main", "worker/src/main", "web-ui/src/main", "templates/src/main")) {
            for (Path file : filesUnder(ROOT.resolve(folder))) {
                for (MatchResult page : MENTION.matcher(Files.readString(file, StandardCharsets.ISO_8859_1))
                        .results()
                        .toList()) {
                    if (!resolves(ROOT.resolve("README.md"), page.group(), packaged)) {
                        dead.add(ROOT.relativize(file) + ": " + page.group());
                    }
                }
            }
        }
        assertThat(dead).isEmpty();
    }

    @Test
    void theReadmeLinksEveryPage() throws IOException {
        String readme = Files.readString(ROOT.resolve("README.md"));

        assertThat(filesUnder(ROOT.resolve("docs")))
                .allSatisfy(page -> assertThat(readme).contains("(" + ROOT.relativize(page)));
    }
}
