package dev.coppice.worker.packages;

import java.io.IOException;
import java.io.StringReader;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** An element of a Maven file. */
record Xml(Element element) {
    /** Empty for a broken document, and for one with a DTD, which could pull in other files. */
    static Optional<Xml> parse(String text) {
        try {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            DocumentBuilder builder = factory.newDocumentBuilder();
            builder.setErrorHandler(new DefaultHandler());
            return Optional.of(new Xml(
                    builder.parse(new InputSource(new StringReader(text))).getDocumentElement()));
        } catch (ParserConfigurationException | SAXException | IOException e) {
            return Optional.empty();
        }
    }

    /** The elements at a path such as {@code mirrors/mirror}. */
    Stream<Xml> all(String path) {
        String[] steps = path.split("/", 2);
        NodeList children = element.getChildNodes();
        Stream<Xml> named = IntStream.range(0, children.getLength())
                .mapToObj(children::item)
                .filter(child -> child.getNodeType() == Node.ELEMENT_NODE
                        && child.getNodeName().equals(steps[0]))
                .map(child -> new Xml((Element) child));
        return steps.length == 1 ? named : named.flatMap(child -> child.all(steps[1]));
    }

    String text() {
        return element.getTextContent().strip();
    }

    String text(String path) {
        return all(path).map(Xml::text).findFirst().orElse("");
    }

    /** The named children written out anew, with their text alone. */
    String copy(String... names) {
        return Stream.of(names).map(name -> tag(name, escape(text(name)))).collect(Collectors.joining());
    }

    /** Nothing for empty content. */
    static String tag(String name, String content) {
        return content.isEmpty() ? "" : "<%1$s>%2$s</%1$s>".formatted(name, content);
    }

    static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
