package dev.coppice.orchestrator.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.http.ApiRoutes;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.install.SupervisorPipe;
import dev.coppice.worker.filesystem.BundledFiles;
import io.vertx.ext.web.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OpenApiTest {
    private final JsonNode document;

    OpenApiTest() throws IOException {
        document = Json.MAPPER.readTree(BundledFiles.text(ApiRoutes.class, "openapi.json"));
    }

    @Test
    void listsExactlyTheRoutesOfTheServer(@TempDir Path folder) throws IOException {
        CoppiceFolders folders = new CoppiceFolders(folder, folder, folder);
        Server server = new Server(
                new ConfigLoader(folders),
                LockedDataFolder.take(folders).orElseThrow(),
                Map.of(),
                SupervisorPipe.none());
        List<String> served = new ArrayList<>();
        for (Route route : server.socketRouter().getRoutes()) {
            // Those without a method read the body, or answer that there is no such route.
            if (route.methods() != null) {
                route.methods()
                        .forEach(method ->
                                served.add(method + " " + route.getPath().replaceAll(":(\\w+)", "{$1}")));
            }
        }

        assertThat(document.path("paths")
                        .propertyStream()
                        .flatMap(path -> path.getValue()
                                .propertyStream()
                                .map(operation -> operation.getKey().toUpperCase(Locale.ROOT) + " "
                                        + document.at("/servers/0/url").asText() + path.getKey())))
                .containsExactlyInAnyOrderElementsOf(served);
    }

    @Test
    void aRecordsSchemaSaysWhatMayBeLeftOut() {
        JsonNode schemas = document.at("/components/schemas");

        assertThat(schemas.at("/Finding/required")).map(JsonNode::asText).containsExactly("name", "status", "detail");
        assertThat(schemas.path("ReplyRequest").has("required")).isFalse();
        assertThat(schemas.at("/TaskRequest/properties/stall/description").asText())
                .contains("silent");
    }

    @Test
    void everyReferenceLeadsSomewhere() {
        assertThat(document.findValuesAsText("$ref"))
                .isNotEmpty()
                .allMatch(reference -> document.at(reference.substring(1)).isObject());
        assertThat(document.findValuesAsText("operationId")).doesNotHaveDuplicates();
    }
}
