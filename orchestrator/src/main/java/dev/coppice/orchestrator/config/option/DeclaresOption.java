package dev.coppice.orchestrator.config.option;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares a field of a request as an option. Its flag, help, completion, form field and schemas follow from this. Its
 * key in a task list, a template and the API is the field's name.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface DeclaresOption {
    String flag();

    /** What the help calls the value, such as {@code TIME}. Empty for a boolean. */
    String value() default "";

    /** For the help, the form and the schemas. */
    String description();

    /** Its place in the help and the form. Lower comes first. */
    int order() default 75;

    /** What the pages call it, in the form and in messages. */
    String label();

    /** Whether the form's template has a field of its own for it. */
    boolean placedByHand() default false;

    /** The placeholder in the form. */
    String example() default "";

    /** Whether {@code coppice shell} takes it too. */
    boolean shell() default false;
}
