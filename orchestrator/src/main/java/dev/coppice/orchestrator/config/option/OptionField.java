package dev.coppice.orchestrator.config.option;

import dev.coppice.orchestrator.config.rule.AnnotationValidator;
import dev.coppice.orchestrator.config.rule.MustParseAs;
import dev.coppice.orchestrator.config.value.RecordFields;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A field of a request that is declared as an option. */
public record OptionField(RecordComponent component, DeclaresOption option) {
    /** In the order of the help. */
    public static List<OptionField> of(Class<?> request) {
        List<OptionField> fields = new ArrayList<>();
        for (RecordComponent component : request.getRecordComponents()) {
            DeclaresOption option = component.getAnnotation(DeclaresOption.class);
            if (option != null) {
                fields.add(new OptionField(component, option));
            }
        }
        fields.sort(Comparator.comparingInt(field -> field.option().order()));
        return fields;
    }

    public String name() {
        return component.getName();
    }

    public Class<?> type() {
        return component.getType();
    }

    /** Empty unless its values are those of an enum. */
    public List<String> choices() {
        return RecordFields.of(component.getDeclaringRecord()).stream()
                .filter(field -> field.getName().equals(name()))
                .flatMap(field -> Stream.ofNullable(field.getAnnotation(MustParseAs.class)))
                .filter(parsedAs -> parsedAs.value().isEnum())
                .flatMap(parsedAs -> AnnotationValidator.choices(parsedAs.value()).stream())
                .toList();
    }
}
