package dev.coppice.orchestrator.cli.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class HttpResponsePropertiesTest {
    @Property(seed = "1", tries = 200)
    void anAnswerIsReadWholeOrNotAtAll(
            @ForAll @Size(max = 4) List<@Size(min = 1, max = 20) byte[]> chunks,
            @ForAll boolean chunked,
            @ForAll @IntRange(max = 200) int cut)
            throws IOException {
        List<String> parts =
                chunks.stream().map(chunk -> new String(chunk, ISO_8859_1)).toList();
        String body = String.join("", parts);
        String rest = chunked
                ? "Transfer-Encoding: chunked\r\n\r\n"
                        + parts.stream()
                                .map(part -> Integer.toHexString(part.length()) + "\r\n" + part + "\r\n")
                                .collect(Collectors.joining())
                        + "0\r\n"
                : "Content-Length: " + body.length() + "\r\n\r\n" + body;
        byte[] answer = ("HTTP/1.1 200 OK\r\n" + rest).getBytes(ISO_8859_1);

        ByteArrayOutputStream sink = new ByteArrayOutputStream();
        HttpResponse.read(new ByteArrayInputStream(answer), sink);
        assertThat(sink.toByteArray()).isEqualTo(body.getBytes(ISO_8859_1));
        assertThatThrownBy(() -> HttpResponse.read(new ByteArrayInputStream(answer, 0, cut % answer.length), null))
                .isInstanceOf(IOException.class);
    }
}
