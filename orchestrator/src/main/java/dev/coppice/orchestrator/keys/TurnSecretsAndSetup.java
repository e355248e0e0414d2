package dev.coppice.orchestrator.keys;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.agents.CollectedAgentSetup;
import dev.coppice.orchestrator.agents.ResolvedAccount;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.output.Redactor;
import dev.coppice.worker.spec.Secrets;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The secrets for one turn, and the user's set-up of its agent without them.
 *
 * @param names of all the secrets to pass in, whether or not they could be read
 * @param refusal why the agent cannot run as the user has set it up
 * @param choice with what the task should keep of its shell and account
 */
public record TurnSecretsAndSetup(
        List<String> names,
        Secrets secrets,
        Optional<Missing> missing,
        Optional<Refusal> refusal,
        Optional<ResolvedAccount> account,
        ChosenAgentAndModel choice,
        CollectedAgentSetup setup) {
    /**
     * Why the turn cannot start yet.
     *
     * @param what such as "the secret NPM_TOKEN"
     * @param variables any of which would bring it
     * @param otherwise the other ways to get it, or what is wrong with its file or command
     * @param broken whether it is there, but cannot be used
     */
    public record Missing(String what, List<String> variables, List<String> otherwise, boolean broken) {
        public String reason() {
            return "waiting for " + describe("export it and run any coppice command, such as `coppice list`");
        }

        /** {@code fix} says how to set a variable. */
        public String describe(String fix) {
            Stream<String> unset = variables.isEmpty()
                    ? Stream.empty()
                    : Stream.of(String.join(" or ", variables) + " is not set; " + fix);
            return what + ": " + Stream.concat(unset, otherwise.stream()).collect(Collectors.joining(", or "));
        }
    }

    public boolean canMask() {
        return secrets.values().keySet().containsAll(names);
    }

    public List<String> warnings() {
        return secrets.values().entrySet().stream()
                .filter(secret -> secret.getValue().length() < Redactor.SHORTEST)
                .map(secret -> "the secret " + secret.getKey() + " is shorter than " + Redactor.SHORTEST
                        + " characters, so it is not masked")
                .toList();
    }
}
