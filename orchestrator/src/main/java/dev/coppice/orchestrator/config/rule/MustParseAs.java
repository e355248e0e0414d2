package dev.coppice.orchestrator.config.rule;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Text, or a list of texts, that is kept as typed but must be a valid value of another type. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface MustParseAs {
    /** A type that {@link AnnotationValidator#parse} reads. */
    Class<?> value();
}
