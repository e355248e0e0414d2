package dev.coppice.orchestrator.doctor;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.worker.machine.LinuxDistribution;
import dev.coppice.worker.mounts.MountSuggestions;
import dev.coppice.worker.shell.Trial;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.TurnSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Explains how a trial of a repository's commands ended, by what its sandbox hid or refused. Blocks. */
public record TrialDiagnoser(TurnSpec spec, Map<String, String> environment) {
    private static final Pattern WORD = Pattern.compile("\\b[A-Z][A-Z0-9_]{3,}\\b");
    private static final Pattern PATH = Pattern.compile("(?<![\\w/.:])(?:/|\\.\\./)[\\w.@+/-]*\\w");
    private static final int MOST_SHOWN = 8;

    public List<DoctorFinding> of(Trial.Outcome outcome) {
        TurnResult result = outcome.result();
        List<DoctorFinding> findings = new ArrayList<>();
        result.findings().warnings().forEach(warning -> findings.add(DoctorFinding.warning("run", warning, null)));
        if (result.verdict().ending() == Ending.DONE) {
            findings.add(DoctorFinding.ok("run", "passed on the base: " + String.join(", ", tried())));
            return findings;
        }
        CheckResult check = result.findings().check();
        String output = requireNonNullElse(result.findings().errorLines(), check == null ? "" : check.output());
        List<DoctorFinding> causes = new ArrayList<>();
        add(causes, "the network refused", outcome.refusedHosts(), "allow", "");
        addPaths(causes, outcome, output);
        addVariables(causes, outcome, output);
        findings.add(new DoctorFinding(
                "run",
                DoctorFinding.Status.FAILURE,
                String.valueOf(result.verdict().reason()),
                !causes.isEmpty()
                        ? null
                        : "nothing that it asked for was seen to be hidden or refused, so try it in a fresh clone"
                                + (outcome.traced()
                                        ? ""
                                        : "; to see the files that it missed, "
                                                + LinuxDistribution.current().howToInstall("strace"))));
        findings.addAll(causes);
        return findings;
    }

    private List<String> tried() {
        return Stream.of(
                        Stream.ofNullable(spec.setup()).map(command -> "setup"),
                        spec.project().services().stream().map(service -> "the service " + service.name()),
                        Stream.ofNullable(spec.check()).map(command -> "the check"))
                .flatMap(names -> names)
                .toList();
    }

    /** Every tool looks for files that it can do without, so those that the output names come alone if there are any. */
    private void addPaths(List<DoctorFinding> causes, Trial.Outcome outcome, String output) {
        Path checkout = spec.sandbox().checkout();
        Set<Path> missed = new TreeSet<>(outcome.missedPaths());
        if (!outcome.traced()) {
            PATH.matcher(output)
                    .results()
                    .map(found -> checkout.resolve(spec.project().folder())
                            .resolve(found.group())
                            .normalize())
                    .filter(path -> Files.exists(path)
                            && !path.startsWith(checkout)
                            && !outcome.shows().test(path))
                    .forEach(missed::add);
        }
        Set<Path> named = new TreeSet<>(missed);
        named.removeIf(path -> !Pattern.compile(
                        "(?<![\\w.-])" + Pattern.quote(String.valueOf(path.getFileName())) + "(?![\\w-])")
                .matcher(output)
                .find());
        MountSuggestions suggestions = MountSuggestions.of(named, spec.sandbox());
        if (suggestions.isEmpty()) {
            MountSuggestions all = MountSuggestions.of(missed, spec.sandbox());
            suggestions = new MountSuggestions(
                    all.safe().stream()
                            .filter(path -> !path.startsWith("/etc/"))
                            .toList(),
                    List.of(),
                    all.untracked());
        }
        add(causes, "the sandbox hid", suggestions.safe(), "mounts", "");
        add(causes, "the sandbox hid", suggestions.risky(), "mounts", "if an agent may use the credentials there, ");
        add(causes, "only your checkout has", suggestions.untracked(), "include", "commit it, have setup make it, or ");
    }

    private void addVariables(List<DoctorFinding> causes, Trial.Outcome outcome, String output) {
        String commands =
                spec.setup() + " " + spec.check() + " " + spec.project().services();
        WORD.matcher(output + " " + commands)
                .results()
                .map(MatchResult::group)
                .distinct()
                .filter(name -> environment.containsKey(name)
                        && !outcome.variables().contains(name)
                        && !name.matches("(OLD)?PWD|SHLVL"))
                .limit(MOST_SHOWN)
                .forEach(name -> causes.add(DoctorFinding.warning(
                        "run",
                        "your variable " + name + " is not passed in",
                        "add to config.yaml: sandbox: {secrets: {" + name + ": {env: " + name + "}}}")));
    }

    private static void add(List<DoctorFinding> causes, String what, List<String> entries, String key, String before) {
        List<String> shown = entries.stream().limit(MOST_SHOWN).toList();
        if (!shown.isEmpty()) {
            causes.add(DoctorFinding.warning(
                    "run",
                    what + " " + String.join(", ", shown) + (entries.size() > shown.size() ? " and more" : ""),
                    before + "add to config.yaml: sandbox: {" + key + ": "
                            + shown.stream().map(MountSuggestions::quoted).collect(Collectors.joining(", ", "[", "]"))
                            + "}"));
        }
    }
}
