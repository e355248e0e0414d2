package dev.coppice.worker.git;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The settings that git sees in a repository, the weakest first. */
public record GitConfig(List<Entry> entries) {
    private static final Set<String> LOCAL_SCOPES = Set.of("local", "worktree");
    private static final Pattern PLAIN = Pattern.compile("[\\w@%+=:,./*~-]+");

    /** {@code local} if it is the repository's own, as against the user's or the system's. */
    public record Entry(String name, String value, boolean local) {}

    public static GitConfig of(HostGit git) throws IOException {
        List<Entry> entries = new ArrayList<>();
        String[] fields =
                git.ask("config", "-z", "--show-scope", "--list").orElse("").split("\0", -1);
        for (int at = 0; at + 1 < fields.length; at += 2) {
            String[] pair = fields[at + 1].split("\n", 2);
            if (!fields[at].equals("command")) {
                entries.add(new Entry(pair[0], pair.length == 2 ? pair[1] : "true", LOCAL_SCOPES.contains(fields[at])));
            }
        }
        return new GitConfig(entries);
    }

    /** The strongest. Git lists all but a subsection's name in lower case. */
    public Optional<String> value(String name) {
        return entries.stream()
                .filter(entry -> entry.name().equals(name))
                .map(Entry::value)
                .reduce((weaker, stronger) -> stronger);
    }

    public GitConfig only(Predicate<Entry> wanted) {
        return new GitConfig(entries.stream().filter(wanted).toList());
    }

    /** In the form of a config file. */
    public String text() {
        StringBuilder text = new StringBuilder();
        String last = "";
        for (Entry entry : entries) {
            String name = entry.name();
            int first = name.indexOf('.');
            int key = name.lastIndexOf('.');
            String section = "[" + name.substring(0, first)
                    + (first == key ? "" : " " + quoted(name.substring(first + 1, key))) + "]\n";
            String value = PLAIN.matcher(entry.value()).matches() ? entry.value() : quoted(entry.value());
            text.append(section.equals(last) ? "" : section)
                    .append('\t')
                    .append(name.substring(key + 1))
                    .append(" = ")
                    .append(value)
                    .append('\n');
            last = section;
        }
        return text.toString();
    }

    private static String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
    }
}
