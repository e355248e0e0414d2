package dev.coppice.worker.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.spec.StreamFormat;
import java.io.IOException;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** An agent's next version may drop a field or change its type. */
class AgentStreamPropertiesTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    @Provide
    Arbitrary<String> values() {
        return Arbitraries.of("null", "[]", "{}", "[null]", "-1", "1e400", "\"\"", "true");
    }

    @Property(seed = "1", tries = 300)
    void aChangedOrCutEventCostsNoLaterLine(
            @ForAll StreamFormat format, @ForAll @IntRange(max = 9999) int place, @ForAll("values") String value)
            throws IOException {
        String agent = format == StreamFormat.TEXT ? "claude" : format.label();
        List<String> events = BundledFiles.text(AgentStreamPropertiesTest.class, agent + "-success.jsonl")
                .lines()
                .toList();
        StringBuilder log = new StringBuilder();
        AgentOutputReader stream = new AgentOutputReader(format, log::append);
        for (String event : events) {
            ObjectNode changed = (ObjectNode) JSON.readTree(event);
            changed.set(
                    changed.propertyStream()
                            .toList()
                            .get(place % changed.size())
                            .getKey(),
                    JSON.readTree(value));
            stream.line(changed + "\n");
            stream.line(event.substring(0, place % event.length()) + "\n");
        }
        stream.line("the last line\n");

        assertThat(stream.report()).isNotNull();
        assertThat(log).contains("the last line\n");
    }
}
