package dev.coppice.worker.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;

class FileNamesPropertiesTest {
    @Property(seed = "1", tries = 300)
    void differentBytesAreDifferentNames(@ForAll @Size(max = 6) byte[] name) {
        String decoded = GitFileNameCodec.decode(name);
        byte[] back = new byte[decoded.length()];
        for (int i = 0; i < back.length; i++) {
            back[i] = (byte) decoded.charAt(i);
        }

        assertThat(UTF_8.newEncoder().canEncode(decoded) ? decoded.getBytes(UTF_8) : back)
                .isEqualTo(name);
    }
}
