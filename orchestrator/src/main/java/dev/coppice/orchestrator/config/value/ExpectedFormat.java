package dev.coppice.orchestrator.config.value;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** How a value of this type is written in a file, for error messages and the JSON Schemas. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface ExpectedFormat {
    /** Completes "write ..." in the message for a value of the wrong kind. */
    String value();

    /** For a type that is written as text: the regular expression in its schema. */
    String pattern() default "";

    String[] examples() default {};

    boolean exactlyOneKey() default false;

    /** Advice for an unknown key that resembles no known one. */
    String unknownKeyAdvice() default "";
}
