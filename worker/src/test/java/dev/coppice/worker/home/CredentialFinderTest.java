package dev.coppice.worker.home;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.worker.home.ExposedCredentialFileFinder.Given;
import dev.coppice.worker.output.Redactor;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CredentialFinderTest {
    /** Each file's credentials stand «like this». Those after {@code =>} on its first line are further spellings. */
    private static final String FILES = """
            == .npmrc => user:npm-pass npm-pass decoded-pass
            registry=https://npm-token.example.com:4873/repo/
            @team:registry=https://packages.example.com/api/v4/
            @paid:registry=https://packages.example.com/«q8Zr2LmX0vT5nB7c»/paid/
            always-auth=true
            auth-type=legacy
            email=someone@example.com
            //packages.example.com:4873/api/:_authToken=«made-up-token»
            //b.example.com/:_authToken="«quoted;token»"
            //c.example.com/:_authToken=${NPM_TOKEN}
            //d.example.com/:_password=«ZGVjb2RlZC1wYXNz»
            _auth = «dXNlcjpucG0tcGFzcw==»
            ; //old.example.com/:_authToken=«commented-out»
            == .yarnrc.yml => yarn-pass
            nodeLinker: node-modules
            npmScopes:
              team:
                npmRegistryServer: "https://packages.example.com"
                npmAlwaysAuth: true
                npmAuthToken: «yarn-token» # mine
                npmAuthIdent: '«me:yarn-pass»'
            == .yarnrc
            "//packages.example.com/:_authToken" "«classic-token»"
            == .netrc
            machine a.example.com login someone password «first-pass»
            machine b.example.com
              login someone
              password "«second pass»"
            == .git-credentials => p@ss/word
            https://someone:«p%40ss%2Fword»@git.example.com
            https://«0123token4567abc»:x-oauth-basic@git.example.com
            https://«0123token4567xyz»@git.example.com
            ssh://git@git.example.com:22/a@b
            == .pypirc
            [pypi]
            username = __token__
            password = «pypi-made-up»
            [other]
            repository: https://packages.example.com/legacy/
            password: «other#pass»
            == pip.conf
            [global]
            index-url = https://someone:«pip-pass»@packages.example.com/simple
            extra-index-url =
                https://${USER}:${PASS}@packages.example.com/simple
            == settings.xml => a&b-maven
            <settings><servers><server><id>releases</id><username>someone</username>
              <password>«a&amp;b-maven»</password><privateKey>${user.home}/.ssh/id</privateKey></server>
              <server><passphrase><![CDATA[«in<cdata»]]></passphrase><password>${env.PASS}</password></server>
              <server><configuration><httpHeaders><property>
                <name>Private-Token</name>
                <value>«header-token»</value>
              </property></httpHeaders></configuration></server></servers></settings>
            == NuGet.Config
            <add key="Username" value="someone" /><add key="ClearTextPassword" value="«nuget-pass»" />
            == gradle.properties => a=b-gradle
            org.gradle.jvmargs=-Xmx2g -Dhttp.proxyPassword=«proxy-pass» -Dfile.encoding=UTF-8
            mavenPassword=«a\\=b-gradle»
            signing.keyId=24875D73
            signing.password «signing-pass»
            gpr.key=«0123-made-up-key»
            systemProp.sonar.token:«sonar-token»
            == credentials.toml
            [registry]
            token = "«cargo-token»"
            [registries.team]
            credential-provider = "cargo:token"
            token = "Bearer «team-token»"
            inline = {user = "someone", password = '«literal-pass»'}
            long_secret = \"""
            «on-the-next-line»
            \"""
            == .env => it's-quoted
            NODE_ENV=production
            PORT=3000
            API_URL=https://api.example.com/v1
            AUTH_URL=https://auth.example.com/token
            GIT_SHA=3492c51f0a1b2c3d4e5f60718293a4b5c6d7e8f9
            TENANT_ID=123e4567-e89b-12d3-a456-426614174000
            MAX_TOKENS=100000
            TOKEN_TTL=86400000
            CACHE_KEY=users-and-groups-v12
            NEXT_PUBLIC_API_KEY=shown-to-all-123456
            SSL_KEY=/etc/ssl/private/site.key
            EMPTY_TOKEN=
            LOG_LEVEL=verbose
            OTHER_TOKEN= # fill this in
            OPENAI_API_KEY=your-api-key-here
            POSTGRES_PASSWORD=postgres
            FROM_SHELL_TOKEN=$GITHUB_TOKEN
            # The token: ask the team for one
            export API_KEY="«made-up-key»"
            PGPASSWORD=«swordfish»
            DB_PASS='«pa$$ word»' # local
            SMTP_PASSWORD='«it''s-quoted»'
            SECRET_KEY_BASE=«0f3a9c7e1b5d2468»
            STRIPE_KEY=«stripe-made-up-42»
            MAILER=«q8Zr2LmX0vT5nB7cK1wY»
            DATABASE_URL=postgres://app:«db-pass»@localhost:5432/app
            CACHE=redis://:«redis-pass»@localhost
            CONNECTION="Server=db;User Id=app;Password=«ado-pass»;Encrypt=true"
            ACCOUNT="{\\"name\\": \\"someone\\", \\"secret\\": \\"«inner-json»\\"}"
            FEED=https://example.com/feed?format=json&access_token=«feed-token»&page=2
            == .env.symbols
            DJANGO_SECRET_KEY='«k2#m@q7w=z9!x^a$(b9hh»'
            SECRET_KEY='«a8f{{k2m@q7wz9xab9»'
            A_SECRET='«p7!x$(b9)h#k2m»'
            B_SECRET='«z9q${k2m7wx4»'
            C_SECRET='«{{k2m@q7wz9xab9»'
            ADMIN_PASSWORD=«/x9fk2ma81lqp0»
            ROOT_PASSWORD=«/k2m9x/q7w4z1b»
            A_TOKEN="$(cat "$HOME/token" | tr -d x)"
            B_TOKEN=${{ secrets.B_TOKEN }}
            C_TOKEN="{{ vault_token | default('none') }}"
            D_TOKEN=Bearer ${OTHER:-${THIRD}}
            E_TOKEN=prefix-${STAGE}-${OTHER_1}
            F_SECRET=/secrets/db_password
            PWD=/workspace
            == .env.urls => Zm9v+k2Lq8/Pw7Rt5Yb1Nc4=
            RPC_URL=https://rpc.example.test/v2/«Xk29fLq8Zm3Pw7Rt5Yb1Nc4Vd6Hs0JaE»
            NODE="wss://node.example.test/«9f3a7c1e5b2d48a6c0e1f7b3d5a9c2e4»?chain=1"
            BLOB_URL="https://files.example.test/a/b.zip?sv=2022-11-02&sp=r&sig=«Zm9v%2Bk2Lq8%2FPw7Rt5Yb1Nc4%3D»"
            EXPORT_URL=https://files.example.test/b.zip?X-Amz-Expires=3600&X-Amz-Signature=«7c1e5b2d48a6c0e1f7b3»
            FUNCTION_URL=https://run.example.test/api/job?code=«Lq8Zm3Pw7Rt5Yb1Nc4Vd6Hs0»
            BOT_URL=https://bot.example.test/bot123456:«AAk29fLq8Zm3Pw7Rt5Yb1Nc4»/sendMessage
            CHAT_WEBHOOK=https://chat.example.test/services/T01/B02/«fLq8Zm3Pw7Rt5Yb1Nc4Vd6Hs»
            ZAP_URL=https://hooks.example.test/«catch/123456/b7x2k9q»/
            ALIVE_URL=https://hc-ping.example.test/«5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278»
            WEBHOOK_URL=http://localhost:3000/api/v1/webhooks/stripe
            LOGIN_URL=https://login.example.test/123e4567-e89b-12d3-a456-426614174000/v2.0
            SCHEMA_URL=https://git.example.test/raw/3492c51f0a1b2c3d4e5f60718293a4b5c6d7e8f9/schema.json
            DOCS_URL=https://docs.example.test/getting-started-with-version-2
            == .env.ordinary
            AUTH_REDIRECT=dashboard/overview
            AUTH_HOME=/dashboard-overview
            SESSION_COOKIE=myapp_session_cookie
            STORAGE_KEY=myapp-user-preferences
            TOKEN_STORAGE_KEY=myapp-auth-token-v2
            THEME_KEY=myappThemePreference
            OAUTH_GRANT=oauth2:client_credentials
            STRIPE_PRICE=price_1Nc4Vd6Hs0JaEXk29fLq8Zm3
            STRIPE_PRO_MONTHLY=price_1Hs0JaEXk29fLq8Zm3Nc4Vd6
            STRIPE_API_KEY=pk_test_Vd6Hs0JaEXk29fLq8Zm3
            CONTRACT_ADDRESS=0x5FbDB2315678afecb367f032d93F642f64180aa3
            TREASURY=0x5FbDB2315678afecb367f032d93F642f64180aa4
            GIT_REVISION=3492c51f0a1b2c3d4e5f60718293a4b5c6d7e8f9
            IMAGE=sha256:3492c51f0a1b2c3d4e5f60718293a4b5
            GOOGLE_CLIENT=1234-k29flq8zm3pw7rt5yb1n.apps.example.com
            VITE_MAPS_API_KEY=Pw7Rt5Yb1Nc4Vd6Hs0JaEXk29
            REACT_APP_SEARCH_TOKEN=Rt5Yb1Nc4Vd6Hs0JaEXk29fL
            NEXT_PUBLIC_FIREBASE_API_KEY=AIzaSyPw7Rt5Yb1Nc4Vd6Hs0JaEXk29
            NEXT_PUBLIC_DSN=https://9f3a7c1e5b2d48a6c0e1f7b3@errors.example.test/1
            NEXT_PUBLIC_RPC_URL=https://rpc.example.test/v2/Yb1Nc4Vd6Hs0JaEXk29fLq8Zm3
            VITE_CLIENT_SECRET=«never-public»
            VITE_MODEL=«sk-Nc4Vd6Hs0JaEXk29fLq8Zm3»
            JWT_SIGNING_KEY=«correct-horse-battery»
            SESSION_KEY=«my-super-secret-value»
            VENDOR_KEY=«xkqzfw-jdhqpl-wmzrtv»
            WALLET=«0x5FbDB2315678afecb367f032d93F642f64180aa35FbDB2315678afecb367f032»
            == .gitconfig => extraHeader91
            [http "https://git.example.com/"]
                extraheader = AUTHORIZATION: basic «eDpleHRyYUhlYWRlcjkx»
                extraHeader = "Authorization: Bearer «quoted-header»"
            == .curlrc
            user = "bob:«curlPass991»"
            --proxy-user bob:«plainword»
            -u bob:«short-option»
            proxy = bob:«proxy-pass»@proxy.example.com:3128
            header = "Authorization: token «curl-header»"
            == deploy.sh
            curl -u bob:«scriptPass7» https://example.com
            docker run --user builder:developers -u 100000:100000 image
            == config.json => user:docker-pass docker-pass
            {"auths": {"registry.example.com": {"auth": "«dXNlcjpkb2NrZXItcGFzcw==»", "identitytoken": "«identity»"}}, "credsStore": "desktop"}
            == auth.json => a/b-composer
            {"github-oauth":{"git.example.com":"«0123-composer-token»"},"http-basic":{"a":{"password":"«a\\/b-composer»"}}}
            == mcp.json
            {"args": ["serve", "--api-key", "«argument-key»"], "headers": {"Authorization": "Bearer «header-key»"},
             "dependencies": {"jsonwebtoken": "^9.0.2"}, "key": "ctrl+shift+1", "tokens": ["«0123-first-token»"]}
            == credentials
            [default]
            region = eu-west-1
            aws_access_key_id = «AKIAMADEUP0123456789»
            aws_secret_access_key = «/JalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY»
            aws_session_token=«FwoG//session+token==»
            credential_process = /usr/bin/helper --profile work
            == hosts.yml
            git.example.com:
                users:
                    someone:
                        oauth_token: «gho_made-up»
                git_protocol: https
                user: someone
            == secrets.yaml
            password: >-
              «folded-pass»
            api_keys:
              - «0123-listed-key»
            name: harmless
            env:
              - name: DB_PASSWORD
                value: «pod-pass»
            == .pgpass => pg:pass
            # host:port:database:user:password
            db.example.com:5432:*:app:«pg\\:pass»
            == .vault-token
            «hvs.made-up»
            == .zshrc
            export PATH="$HOME/bin:$PATH"
            export GITHUB_TOKEN=$(gh auth token)
            export TEAM_TOKEN=«shell-token»
            alias deploy='DEPLOY_TOKEN=«alias-token» make deploy'
            == local_settings.py
            SECRET_KEY = "«django-made-up»"
            token = read_token()
            """;

    private static final Pattern MARKED = Pattern.compile("«(.*?)»");

    static Stream<String> files() {
        return Stream.of(FILES.split("(?m)^== ")).skip(1);
    }

    private static Set<String> find(String name, boolean listed, byte[] bytes, String... omitted) {
        Set<String> values = CredentialFinder.find(
                        new Given(Path.of(name), name, listed, false, List.of(omitted)), bytes)
                .keySet();
        values.removeIf(value -> value.length() < Redactor.SHORTEST);
        return values;
    }

    @ParameterizedTest
    @MethodSource("files")
    void findsEachCredentialAndNothingHarmlessHoweverTheFileIsSaved(String file) {
        List<String> head = List.of(file.lines().findFirst().orElseThrow().split(" "));
        String marked = file.substring(file.indexOf('\n') + 1);
        List<String> expected = Stream.concat(
                        MARKED.matcher(marked).results().map(value -> value.group(1)),
                        head.stream().skip(2).filter(value -> !value.startsWith("user:")))
                .toList();
        String text = marked.replaceAll("[«»]", "");

        for (byte[] saved : List.of(
                text.getBytes(UTF_8),
                text.strip().getBytes(UTF_8),
                ("\uFEFF" + text.replace("\n", "\r\n")).getBytes(UTF_8),
                text.replace("\n", "  \n").getBytes(UTF_8),
                ("\uFEFF" + text).getBytes(UTF_16LE))) {
            assertThat(find(head.get(0), true, saved))
                    .containsAll(expected)
                    .allMatch(value -> expected.stream().anyMatch(value::contains), "holds a credential");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"%s", "KEY=\"%s\"", "key: |\n  %s"})
    void aPrivateKeyIsItsLinesAndACertificateIsNone(String around) {
        String body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcw\nmadeUpSecondLine+/0123==";
        String key = "-----BEGIN PRIVATE KEY-----\n" + body + "\n-----END PRIVATE KEY-----";

        for (String spelled : List.of(key, key.replace("\n", "\\n"), key.replace("\n", "\r\n"))) {
            assertThat(find("id", true, around.formatted(spelled).getBytes(UTF_8)))
                    .contains(body);
        }
        assertThat(find(
                        "ca.pem",
                        true,
                        key.replace("PRIVATE KEY", "CERTIFICATE").getBytes(UTF_8)))
                .isEmpty();
    }

    @Test
    void documentationAndCodeInAFolderHoldOnlyWhatLooksReal() {
        byte[] text = """
                Set password = "hunter22", or connect to postgres://user:letmein@db.
                api_key = "sk-1234567890abcdef1234567890"
                token = "q8Zr2LmX0vT5nB7cK1wY"
                """.getBytes(UTF_8);

        assertThat(find("SKILL.md", false, text)).containsExactly("q8Zr2LmX0vT5nB7cK1wY");
        assertThat(find("helper.py", false, text)).containsExactly("q8Zr2LmX0vT5nB7cK1wY");
        assertThat(find("command.toml", false, ("prompt = '''\n" + new String(text, UTF_8)).getBytes(UTF_8)))
                .containsExactly("q8Zr2LmX0vT5nB7cK1wY");
        assertThat(find(".env.example", true, text)).containsExactly("q8Zr2LmX0vT5nB7cK1wY");
    }

    @Test
    void whatIsLeftOutOfACopyIsNotFound() {
        byte[] text = "{\"env\": {\"API_KEY\": \"left-out\"}, \"token\": \"copied\"}".getBytes(UTF_8);

        assertThat(find("settings.json", true, text, "env")).containsExactly("copied");
    }

    @Test
    void aPasswordInLatin1IsFoundUpToItsAccent() {
        assertThat(find("a.properties", true, "password=made-up-café".getBytes(ISO_8859_1)))
                .contains("made-up-caf");
    }

    @ParameterizedTest
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    @ValueSource(
            strings = {
                "a",
                "a=",
                "token=",
                "\"token\":\"",
                "<a>",
                "://a:",
                "[{",
                "\\",
                " ",
                "a.",
                "set -x ",
                "name: a ",
                "token=$(a ",
                "token=${a:",
                "token={{",
                "hook=a://b/1"
            })
    void aLongLineIsNoTrouble(String piece) {
        byte[] text = (piece.repeat(200_000 / piece.length()) + "\npassword=made-up\n").getBytes(UTF_8);

        assertThat(find(".env", true, text)).contains("made-up");
    }
}
