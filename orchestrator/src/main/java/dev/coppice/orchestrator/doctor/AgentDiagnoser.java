package dev.coppice.orchestrator.doctor;

import dev.coppice.orchestrator.agents.AccountPin;
import dev.coppice.orchestrator.agents.CheckoutAgentSetupFinder;
import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.agents.OmittedSetupPart;
import dev.coppice.orchestrator.api.AccountJson;
import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.orchestrator.config.settings.AgentDefinition;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.Profile;
import dev.coppice.orchestrator.keys.TaskSecrets;
import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import dev.coppice.orchestrator.keys.TurnSecretsRequest;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.NetworkMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Tells which provider, account and model an agent would use, what it gets of the user's set-up, and what it does not. Blocks. */
record AgentDiagnoser(ConfigLoader settings, TaskSecrets secrets, Profile profile, CheckoutAgentSetupFinder checkout) {
    List<DoctorFinding> of(String name, AgentDefinition agent) {
        String title = "agent " + name;
        String path = ProgramFinder.searchPath(secrets.environment());
        String program = agent.program(settings.folders().home());
        Optional<Path> found = ProgramFinder.find(program, path);
        if (found.isEmpty()) {
            return List.of(DoctorFinding.warning(
                    title,
                    program + " is not on your PATH",
                    Objects.requireNonNullElse(agent.install(), "install it")));
        }
        TurnSecretsAndSetup given = secrets.grant(new TurnSecretsRequest(
                ChosenAgentAndModel.of(name, agent.model(), null),
                checkout,
                profile,
                Objects.requireNonNullElse(profile.network(), NetworkMode.ALLOWLIST),
                List.of(),
                path));
        List<DoctorFinding> findings = new ArrayList<>();
        AccountPin account = given.choice().account();
        if (given.refusal().isPresent()) {
            findings.add(DoctorFinding.warning(
                    title,
                    found.get() + ", but its tasks would be refused",
                    given.refusal().get().getMessage()));
        } else if (given.missing().isPresent()) {
            findings.add(DoctorFinding.warning(
                    title,
                    found.get() + ", but its tasks would wait",
                    given.missing().get().reason()));
        } else {
            findings.add(DoctorFinding.ok(
                    title,
                    found.get()
                            + (account == null
                                    ? ""
                                    : ", at "
                                            + new AccountJson(
                                                            account.name(),
                                                            account.provider(),
                                                            account.credential(),
                                                            account.model())
                                                    .describe(agent.model()))));
        }
        if (!given.setup().names().isEmpty()) {
            findings.add(DoctorFinding.ok(
                    name + " gets",
                    TerminalText.line(String.join(", ", given.setup().names()), 4000)));
        }
        for (OmittedSetupPart part : given.setup().leftOut()) {
            String what = TerminalText.line(part.what(), 300);
            String why = TerminalText.line(part.why(), 600);
            findings.add(
                    part.matters()
                            ? DoctorFinding.warning(name + " lacks", what, why)
                            : DoctorFinding.ok(name + " lacks", what + ": " + why));
        }
        return findings;
    }
}
