package dev.coppice.webui.page;

import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;

/** Renders view records as pages, or as the parts of pages that are fetched again. All text is escaped. */
public final class Html {
    public static final String CONTENT_TYPE = "text/html; charset=utf-8";

    private static final TemplateEngine ENGINE = TemplateEngine.createPrecompiled(ContentType.Html);

    private Html() {}

    public static String signIn(boolean wrongToken) {
        return render("signIn", wrongToken);
    }

    private static String render(String template, Object view) {
        StringOutput output = new StringOutput();
        ENGINE.render(template + ".jte", view, output);
        return output.toString();
    }
}
