package dev.coppice.orchestrator.config.value;

import com.fasterxml.jackson.annotation.JsonCreator;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A size such as {@code 512MiB}, {@code 512 MB} or {@code 2g}. Every unit counts in 1024s. */
@ExpectedFormat(
        value = "a size, such as 4GiB",
        pattern = "^[0-9]+(\\.[0-9]+)? *[kmgtKMGT][iI]?[bB]?$",
        examples = {"500MiB", "4GiB"})
public record ByteSize(long bytes) {
    private static final Pattern FORM =
            Pattern.compile("(\\d{1,6}(?:\\.\\d{1,6})?)\\s*([kmgt])(?:i?b?)", Pattern.CASE_INSENSITIVE);

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static ByteSize parse(String text) {
        Matcher matcher = FORM.matcher(text.strip());
        if (!matcher.matches() || Double.parseDouble(matcher.group(1)) == 0) {
            throw new IllegalArgumentException("'" + text + "' is not a size; write it like 500MiB or 4GiB");
        }
        int power = 1 + "kmgt".indexOf(matcher.group(2).toLowerCase(Locale.ROOT));
        return new ByteSize((long) (Double.parseDouble(matcher.group(1)) * Math.pow(1024, power)));
    }
}
