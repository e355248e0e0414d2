package dev.coppice.orchestrator.config.rule;

import dev.coppice.orchestrator.config.value.Durations;
import dev.coppice.orchestrator.config.value.InvalidValue;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.orchestrator.config.value.ValueRules;
import dev.coppice.orchestrator.error.NameSuggestions;
import dev.coppice.worker.egress.AllowedHostRule;
import dev.coppice.worker.output.TerminalText;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Enforces the annotations of this package on the fields of a record. */
public final class AnnotationValidator {
    private AnnotationValidator() {}

    /** Throws {@link InvalidValue} for the first field that breaks a rule. Nested records are not checked. */
    public static void check(Record record) {
        Map<String, Object> values = RecordFields.values(record);
        for (Field field : RecordFields.of(record.getClass())) {
            Object value = values.get(field.getName());
            if (value instanceof List<?> items) {
                items.forEach(item -> check(field, item));
            } else if (value != null) {
                check(field, value);
            }
        }
    }

    private static void check(Field field, Object given) {
        MustParseAs parsedAs = field.getAnnotation(MustParseAs.class);
        Object value = parsedAs == null ? given : parse(field.getName(), String.valueOf(given), parsedAs.value());
        Range range = field.getAnnotation(Range.class);
        if (range != null) {
            ValueRules.between((Integer) value, range.min(), range.max(), field.getName());
        }
        if (field.isAnnotationPresent(NotNegative.class)
                && value instanceof Double dollars
                && !(dollars >= 0 && Double.isFinite(dollars))) {
            throw new InvalidValue(field.getName(), " is " + dollars + "; give an amount of dollars, 0 or more");
        }
        if (field.isAnnotationPresent(Positive.class)) {
            if (value instanceof Duration duration) {
                ValueRules.positive(duration, field.getName());
            } else {
                ValueRules.positive((Double) value, field.getName());
            }
        }
    }

    /** Reads text as a duration, a host rule or an enum's constant. For any other type, returns the text. */
    static Object parse(String key, String text, Class<?> type) {
        try {
            if (type == Duration.class) {
                return Durations.parse(text);
            }
            if (type == AllowedHostRule.class) {
                return AllowedHostRule.parse(text);
            }
            return type.isEnum() ? constant(text, type) : text;
        } catch (IllegalArgumentException e) {
            throw new InvalidValue(key, ": " + e.getMessage());
        }
    }

    /** An enum's constants as users write them. */
    public static List<String> choices(Class<?> type) {
        return Stream.of(type.getEnumConstants())
                .map(constant -> constant.toString().toLowerCase(Locale.ROOT))
                .toList();
    }

    private static Object constant(String text, Class<?> type) {
        List<String> choices = choices(type);
        if (!choices.contains(text)) {
            String noun = String.join(" ", StringUtils.splitByCharacterTypeCamelCase(type.getSimpleName()));
            throw new IllegalArgumentException("there is no " + noun.toLowerCase(Locale.ROOT) + " '"
                    + TerminalText.line(text, 40) + "'; " + NameSuggestions.forName(text, choices));
        }
        return type.getEnumConstants()[choices.indexOf(text)];
    }
}
