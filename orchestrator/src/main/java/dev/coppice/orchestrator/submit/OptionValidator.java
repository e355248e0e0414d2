package dev.coppice.orchestrator.submit;

import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.config.option.OptionField;
import dev.coppice.orchestrator.config.rule.AnnotationValidator;
import dev.coppice.orchestrator.config.value.InvalidValue;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;

/** Refuses a request with an option that breaks its declared rules. The pages name that option by its label. */
final class OptionValidator {
    private OptionValidator() {}

    static void check(Record request) {
        try {
            AnnotationValidator.check(request);
        } catch (InvalidValue invalid) {
            UserMessage option = OptionField.of(request.getClass()).stream()
                    .filter(field -> field.name().equals(invalid.key()))
                    .map(field ->
                            MessageTerms.labelled(invalid.key(), field.option().label()))
                    .findFirst()
                    .orElse(UserMessage.of(invalid.key()));
            throw Refusal.badInput(UserMessage.of(option, invalid.problem()));
        }
    }
}
