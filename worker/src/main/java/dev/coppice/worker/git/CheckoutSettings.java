package dev.coppice.worker.git;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The few git settings of the user's that decide what a checkout looks like. */
public record CheckoutSettings(Map<String, String> values) {
    private static final Pattern NAMES =
            Pattern.compile("^(core\\.(excludesfile|attributesfile|autocrlf|eol|sparsecheckout(cone)?)"
                    + "|lfs\\.storage|remote\\..*\\.promisor|extensions\\.partialclone)$");

    public static CheckoutSettings of(HostGit git) throws IOException {
        return of(GitConfig.of(git));
    }

    public static CheckoutSettings of(GitConfig config) {
        Map<String, String> values = new TreeMap<>();
        config.only(entry -> NAMES.matcher(entry.name()).matches())
                .entries()
                .forEach(entry -> values.put(entry.name(), entry.value()));
        return new CheckoutSettings(values);
    }

    public Optional<String> get(String name) {
        return Optional.ofNullable(values.get(name));
    }

    private boolean isOn(String name) {
        return get(name).filter(value -> value.matches("(?i)true|yes|on|1")).isPresent();
    }

    @JsonIgnore
    public boolean isSparse() {
        return isOn("core.sparsecheckout");
    }

    /** The remote that a partial clone fetches from. */
    public Optional<String> promisor() {
        return get("extensions.partialclone")
                .or(() -> values.keySet().stream()
                        .filter(name -> name.endsWith(".promisor") && isOn(name))
                        .map(name -> name.substring("remote.".length(), name.lastIndexOf('.')))
                        .findFirst());
    }

    /** For the private repository. Only plain words are passed on. */
    public String asConfig() {
        String core = Stream.of("autocrlf", "eol", "sparsecheckout", "sparsecheckoutcone")
                .flatMap(name -> get("core." + name)
                        .filter(value -> value.matches("\\w+"))
                        .map(value -> "\t" + name + " = " + value + "\n")
                        .stream())
                .collect(Collectors.joining("", "[core]\n", ""));
        // Git then accepts that objects are absent.
        return core + (promisor().isPresent() ? "[remote \"not-fetched\"]\n\tpromisor = true\n" : "");
    }
}
