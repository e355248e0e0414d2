package dev.coppice.orchestrator.forge.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RemoteUrlTest {
    @ParameterizedTest
    @CsvSource({
        "git@github.com:ann/shop.git, https://github.com, ann/shop",
        "ssh://git@ssh.github.com:443/ann/shop, https://github.com, ann/shop",
        "https://me:secret@gitlab.example.com:8443/group/sub/shop.git/, https://gitlab.example.com:8443, group/sub/shop",
        "http://127.0.0.1:3000/ann/shop.js.git, http://127.0.0.1:3000, ann/shop.js",
        "http://git.example.com:3000/ann/shop, https://git.example.com, ann/shop"
    })
    void findsTheSiteAndTheProject(String url, URI site, String path) {
        assertThat(RemoteUrl.parse(url)).contains(new RemoteUrl(site, path));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/srv/ann/shop.git", "file:///srv/ann/shop.git", "../ann/shop", "host:shop.git", ""})
    void aFolderNamesNoForge(String url) {
        assertThat(RemoteUrl.parse(url)).isEmpty();
    }

    @Test
    void leavesOutTheFolderThatTheForgeIsServedFrom() {
        assertThat(RemoteUrl.parse("https://example.com/git/ann/shop")
                        .orElseThrow()
                        .pathOn(URI.create("https://example.com/git")))
                .isEqualTo("ann/shop");
    }
}
