package dev.coppice.orchestrator.api;

import dev.coppice.orchestrator.api.ComparisonJson.Names;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says how a change differs from its attempt's own work, for the pages and the command line alike. */
public final class ChangeScopeNotes {

    private ChangeScopeNotes() {}

    public static List<String> of(Names includes, boolean partlyLanded, @Nullable String target) {
        List<String> remarks = new ArrayList<>();
        if (includes.count() > 0) {
            remarks.add("It includes " + includes.describe(name -> name) + ".");
        }
        if (partlyLanded) {
            remarks.add("A part of the work is in " + target + " already. This is the rest.");
        }
        return remarks;
    }
}
