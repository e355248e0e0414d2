package dev.coppice.worker.output;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The files that an agent had and a clean checkout lacks, and which of them a failed command asked for. */
public record FilesOnlyAgentHad(List<String> paths) {
    private static final Pattern BUILT = Pattern.compile(
            "(.*/)?(__pycache__|\\.\\w*cache|\\.gradle|\\.bin|[^/]+\\.(dist|egg)-info)/.*|.*\\.(class|pyc|o|d|obj|rlib|rmeta|log|map|tsbuildinfo)");
    private static final Pattern PACKAGE = Pattern.compile("(.*?(?:node_modules|site-packages)/(?:@[^/]+/)?[^/]+)/.*");
    private static final Pattern NOT_FOUND = Pattern.compile(
            "(?i)not (be )?found|no such|(not|n't|unable to) (find|open|read|resolve|load|exist)|no module|unresolved|missing|ENOENT|cannot import");

    /** {@code listing} has a path on each line. What builds leave is dropped, and an installed package counts as one. */
    public static FilesOnlyAgentHad of(String listing) {
        return new FilesOnlyAgentHad(listing.lines()
                .filter(BUILT.asMatchPredicate().negate())
                .map(path -> PACKAGE.matcher(path).replaceFirst("$1"))
                .distinct()
                .toList());
    }

    /** By its full name in the command, or by any name in a line of output that says that something is not there. */
    public List<String> askedFor(String command, String output) {
        Set<String> inCommand = words(command);
        Set<String> inErrors =
                words(output.lines().filter(NOT_FOUND.asPredicate()).collect(Collectors.joining(" ")));
        return paths.stream()
                .filter(path -> {
                    String name = path.substring(path.lastIndexOf('/') + 1);
                    return (name.contains(".") && inCommand.contains(name))
                            || inErrors.contains(name)
                            || inErrors.contains(name.replaceFirst("(?<=.)\\.\\w+$", ""));
                })
                .toList();
    }

    /** A module's name counts whole, and by its last part. */
    private static Set<String> words(String text) {
        return Stream.of(text.split("[^\\p{L}\\p{N}_.-]+"))
                .map(word -> word.replaceFirst("\\.$", ""))
                .flatMap(word -> Stream.of(word, word.substring(word.lastIndexOf('.') + 1)))
                .collect(Collectors.toSet());
    }
}
