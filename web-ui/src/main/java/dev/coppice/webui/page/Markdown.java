package dev.coppice.webui.page;

import java.util.List;
import java.util.regex.Pattern;
import org.commonmark.Extension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;

/** Renders an agent's Markdown so that it can load nothing, run nothing, and not pass for a part of the page. */
public final class Markdown {
    private static final int DEEPEST = 20;
    private static final int HEADINGS_ABOVE = 3;

    /** Written as character references, these appear only after parsing. One could reverse the address of a link. */
    private static final Pattern REORDERING = Pattern.compile("[\\u202A-\\u202E\\u2066-\\u2069]");

    private static final List<Extension> EXTENSIONS = List.of(TablesExtension.create());
    private static final Parser PARSER = Parser.builder()
            .extensions(EXTENSIONS)
            .maxOpenBlockParsers(DEEPEST)
            .maxInlineNesting(DEEPEST)
            .build();
    private static final HtmlRenderer RENDERER = HtmlRenderer.builder()
            .extensions(EXTENSIONS)
            .escapeHtml(true)
            .sanitizeUrls(true)
            .softbreak("<br>")
            .attributeProviderFactory(context -> (node, tag, attributes) -> {
                // A fence's info string would become a class of the agent's choice.
                attributes.remove("class");
                if (tag.equals("a")) {
                    attributes.put("rel", "nofollow noreferrer");
                }
            })
            .build();

    private Markdown() {}

    public static String toHtml(String text) {
        Node document = PARSER.parse(text);
        document.accept(new Restrictions());
        return REORDERING.matcher(RENDERER.render(document)).replaceAll("");
    }

    private static final class Restrictions extends AbstractVisitor {
        @Override
        public void visit(Heading heading) {
            heading.setLevel(Math.min(6, heading.getLevel() + HEADINGS_ABOVE));
            visitChildren(heading);
        }

        @Override
        public void visit(Image image) {
            replaceByText(image, image.getDestination());
        }

        /** The address follows its label, so that no label hides where a link leads. */
        @Override
        public void visit(Link link) {
            replaceByText(link, link.getDestination());
        }

        private void replaceByText(Node node, String address) {
            visitChildren(node);
            boolean labelled = node.getFirstChild() != null
                    && !(node.getFirstChild() instanceof Text text
                            && text.getNext() == null
                            && text.getLiteral().equals(address));
            while (labelled && node.getFirstChild() != null) {
                node.insertBefore(node.getFirstChild());
            }
            node.insertBefore(new Text(labelled ? " (" : ""));
            node.insertBefore(shown(address));
            node.insertBefore(new Text(labelled ? ")" : ""));
            node.unlink();
        }

        private static Node shown(String address) {
            if (!address.matches("https?://\\S+")) {
                return new Text(address);
            }
            Link link = new Link(address, null);
            link.appendChild(new Text(address));
            return link;
        }
    }
}
