package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.cli.render.TerminalFormat;
import dev.coppice.orchestrator.error.Refusal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Check the machine, the sandbox, agents, keys and this repository, and print each fix.")
final class DoctorCommand extends Subcommand {
    @Option(
            names = "--run",
            description = "Also try this repository's setup, services and check in a sandbox, and explain a failure.")
    boolean tryCommands;

    @Override
    int run(CommandContext context) {
        List<DoctorFinding> findings = new ArrayList<>(findings(context));
        if (tryCommands && !hasFailure(findings)) {
            TaskRequest task = TaskRequest.of(Map.of(
                    "prompt",
                    "coppice doctor",
                    "repo",
                    Path.of("").toAbsolutePath().toString(),
                    "agents",
                    List.of("shell")));
            findings.addAll(context.runners()
                    .trial()
                    .run(context.folders(), context.environment(), task, context.terminal()::progressPart));
        }
        if (json) {
            context.terminal().json(findings);
        } else {
            List<List<String>> rows = new ArrayList<>();
            for (DoctorFinding finding : findings) {
                rows.add(List.of(finding.status().label(), finding.name(), finding.detail()));
                if (finding.fix() != null) {
                    rows.add(List.of("", "", "fix: " + finding.fix()));
                }
            }
            context.terminal().result(TerminalFormat.table(rows));
        }
        return hasFailure(findings) ? Refusal.Kind.UNAVAILABLE.exitCode() : 0;
    }

    private static boolean hasFailure(List<DoctorFinding> findings) {
        return findings.stream().anyMatch(finding -> finding.status() == DoctorFinding.Status.FAILURE);
    }

    private static List<DoctorFinding> findings(CommandContext context) {
        try {
            return context.client().doctor();
        } catch (Refusal refusal) {
            return List.of(new DoctorFinding("server", DoctorFinding.Status.FAILURE, refusal.getMessage(), null));
        }
    }
}
