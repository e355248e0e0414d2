# The agents that Coppice knows. `agents:` in config.yaml has the same form, and overrides these key by key.
# Order matters: the first installed agent is the default. Of its accounts, the first whose `when` holds is the only one;
# otherwise the first with a credential is used. An account's routes are all that the gateway forwards with its credential.
# docs/agents.md explains `settings` and the ${...} templates.

shell:
  command: [bash, "{promptFile}"]
  attachArgs: [-i]
  script: true

claude:
  install: npm install -g @anthropic-ai/claude-code
  command:
    [claude, -p, --output-format, stream-json, --verbose, --dangerously-skip-permissions]
  modelArgs: [--model, "{model}"]
  efforts: [low, medium, high, xhigh, max]
  effortArgs: [--effort, "{effort}"]
  resumeArgs: [--resume, "{session}"]
  attachArgs: [--dangerously-skip-permissions]
  format: claude
  # A prompt that begins with a slash would be taken for a command.
  promptPrefix: "Task:\n"
  accounts:
    other-cloud:
      when: ["${CLAUDE_CODE_USE_MANTLE}", "${CLAUDE_CODE_USE_ANTHROPIC_AWS}", "${CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD}", "${CLAUDE_CODE_USE_GATEWAY}"]
      upstream: &anthropic https://api.anthropic.com
      unsupported: >-
        CLAUDE_CODE_USE_MANTLE, _ANTHROPIC_AWS, _ANTHROPIC_GOOGLE_CLOUD and _GATEWAY choose providers that it cannot serve;
        unset that, or use Bedrock, Vertex or Foundry
    certificate:
      when: ["${CLAUDE_CODE_CLIENT_CERT}"]
      upstream: *anthropic
      unsupported: CLAUDE_CODE_CLIENT_CERT asks for a client certificate, which the gateway cannot present; use a local proxy that does
    bedrock-proxy:
      when: ["${CLAUDE_CODE_USE_BEDROCK} & ${CLAUDE_CODE_SKIP_BEDROCK_AUTH}"]
      upstream: https://bedrock-runtime.us-east-1.amazonaws.com
      baseUrl: &bedrock-url ["${ANTHROPIC_BEDROCK_BASE_URL}", "https://bedrock-runtime.${AWS_REGION}.amazonaws.com", "https://bedrock-runtime.${AWS_DEFAULT_REGION}.amazonaws.com"]
      routes: &bedrock-routes
        - POST {path}/model/**/invoke
        - POST {path}/model/**/invoke-with-response-stream
        - POST {path}/model/**/count-tokens
        - GET {path}/inference-profiles
      key: {env: ANTHROPIC_AUTH_TOKEN}
      keyOptional: true
      env: &bedrock-env {CLAUDE_CODE_USE_BEDROCK: "1", ANTHROPIC_BEDROCK_BASE_URL: "{gateway}{path}", AWS_BEARER_TOKEN_BEDROCK: "{key}"}
    bedrock:
      when: ["${CLAUDE_CODE_USE_BEDROCK}"]
      upstream: https://bedrock-runtime.us-east-1.amazonaws.com
      baseUrl: *bedrock-url
      routes: *bedrock-routes
      key: {env: AWS_BEARER_TOKEN_BEDROCK}
      needs: &bedrock-needs >-
        on Bedrock it cannot sign requests with AWS credentials; export a Bedrock API key as AWS_BEARER_TOKEN_BEDROCK, or name
        a command that prints one as that account's key in config.yaml
      env: *bedrock-env
    vertex-proxy:
      when: ["${CLAUDE_CODE_USE_VERTEX} & ${CLAUDE_CODE_SKIP_VERTEX_AUTH}"]
      upstream: https://us-east5-aiplatform.googleapis.com
      path: /v1
      baseUrl: &vertex-url
        - ${ANTHROPIC_VERTEX_BASE_URL}
        - ${CLOUD_ML_REGION}=global -> https://aiplatform.googleapis.com/v1
        - ${CLOUD_ML_REGION}=us -> https://aiplatform.us.rep.googleapis.com/v1
        - ${CLOUD_ML_REGION}=eu -> https://aiplatform.eu.rep.googleapis.com/v1
        - https://${CLOUD_ML_REGION}-aiplatform.googleapis.com/v1
      routes: &vertex-routes ["POST {path}/**/publishers/anthropic/models/**:streamRawPredict", "POST {path}/**/publishers/anthropic/models/**:rawPredict"]
      key: {env: ANTHROPIC_AUTH_TOKEN}
      keyOptional: true
      env: &vertex-env {CLAUDE_CODE_USE_VERTEX: "1", CLAUDE_CODE_SKIP_VERTEX_AUTH: "1", ANTHROPIC_VERTEX_BASE_URL: "{gateway}{path}", ANTHROPIC_AUTH_TOKEN: "{key}"}
    vertex:
      when: ["${CLAUDE_CODE_USE_VERTEX}"]
      upstream: https://us-east5-aiplatform.googleapis.com
      path: /v1
      baseUrl: *vertex-url
      routes: *vertex-routes
      key: &gcloud {command: gcloud auth application-default print-access-token}
      needs: &vertex-needs >-
        on Vertex it needs a command that prints a token; make `gcloud auth application-default print-access-token` work, or
        name another as that account's key in config.yaml
      env: *vertex-env
    foundry:
      when: ["${CLAUDE_CODE_USE_FOUNDRY} & ${ANTHROPIC_FOUNDRY_BASE_URL}", "${CLAUDE_CODE_USE_FOUNDRY} & ${ANTHROPIC_FOUNDRY_RESOURCE}"]
      upstream: https://services.ai.azure.com
      baseUrl: ["${ANTHROPIC_FOUNDRY_BASE_URL}", "https://${ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com/anthropic"]
      routes: &claude-routes ["POST {path}/v1/messages", "POST {path}/v1/messages/count_tokens", "GET {path}/v1/models", "GET {path}/v1/models/*"]
      key: {env: ANTHROPIC_FOUNDRY_API_KEY}
      keyHeader: &x-api-key "x-api-key: {key}"
      needs: on Foundry it cannot use Azure credentials; export ANTHROPIC_FOUNDRY_API_KEY
      env: {CLAUDE_CODE_USE_FOUNDRY: "1", ANTHROPIC_FOUNDRY_BASE_URL: "{gateway}{path}", ANTHROPIC_FOUNDRY_API_KEY: "{key}"}
    foundry-unnamed:
      when: ["${CLAUDE_CODE_USE_FOUNDRY}"]
      upstream: *anthropic
      unsupported: CLAUDE_CODE_USE_FOUNDRY is set, but not where Foundry is; export ANTHROPIC_FOUNDRY_RESOURCE
    auth-token:
      upstream: *anthropic
      routes: *claude-routes
      key: {env: ANTHROPIC_AUTH_TOKEN}
      headers: {x-api-key: "${ANTHROPIC_API_KEY}"}
      env: {ANTHROPIC_AUTH_TOKEN: "{key}"}
    api:
      upstream: *anthropic
      routes: *claude-routes
      key: {env: ANTHROPIC_API_KEY}
      keyHeader: *x-api-key
      env: {ANTHROPIC_API_KEY: "{key}"}
    helper:
      upstream: *anthropic
      routes: *claude-routes
      key: {command: "${/apiKeyHelper}"}
      headers: {x-api-key: "{key}"}
      env: {ANTHROPIC_API_KEY: "{key}"}
    token:
      upstream: *anthropic
      routes: *claude-routes
      key: {env: CLAUDE_CODE_OAUTH_TOKEN}
      env: {CLAUDE_CODE_OAUTH_TOKEN: "{key}"}
    profile:
      upstream: *anthropic
      unsupported: "${ANTHROPIC_PROFILE} -> ANTHROPIC_PROFILE chooses a login that it cannot read; export ANTHROPIC_API_KEY"
    login:
      upstream: *anthropic
      routes: *claude-routes
      env: {CLAUDE_CODE_OAUTH_TOKEN: "{key}"}
      login:
        file: ${folder}/.credentials.json
        command: claude auth login
        accessToken: /claudeAiOauth/accessToken
        refreshToken: /claudeAiOauth/refreshToken
        expiresAt: /claudeAiOauth/expiresAt
        # The plan decides the default model.
        env: {CLAUDE_CODE_SUBSCRIPTION_TYPE: /claudeAiOauth/subscriptionType, CLAUDE_CODE_RATE_LIMIT_TIER: /claudeAiOauth/rateLimitTier}
        tokenUrl: https://platform.claude.com/v1/oauth/token
        clientId: 9d1c250a-e61b-44d9-88ed-5944d1962f5e
        locks: ["${folder}/.oauth_refresh.lock", "${folder}.lock"]
        terms: >-
          Anthropic's terms (code.claude.com/docs/en/legal-and-compliance) say that other programs may not store or pass on a
          Claude.ai login, so this may break them and cost you your account.
    console:
      upstream: *anthropic
      routes: *claude-routes
      keySetting: /primaryApiKey
      keyHeader: *x-api-key
      env: {ANTHROPIC_API_KEY: "{key}"}
  env:
    ANTHROPIC_BASE_URL: "{gateway}{path}"
    # With this, no settings file can choose the provider or the key.
    CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1"
    DISABLE_AUTOUPDATER: "1"
    IS_SANDBOX: "1"
  settings:
    reader: claude
    folder: ["${CLAUDE_CONFIG_DIR}", ~/.claude]
    files:
      - ${folder}/settings.json
      - .../.mcp.json
      - .claude/settings.json
      - .../.claude/settings.local.json
      - /etc/claude-code/managed-settings.json
      - /etc/claude-code/managed-settings.d/*.json
      - /etc/claude-code/managed-mcp.json
    carry: ["${folder}/agents", "${folder}/commands", "${folder}/rules", "${folder}/skills", "${folder}/hooks", "${folder}/output-styles",
            "${folder}/agent-memory", "${folder}/plugins", /etc/claude-code/.claude]
    instructions: ["${folder}/CLAUDE.md", "${folder}/rules/*.md", /etc/claude-code/CLAUDE.md, CLAUDE.md, .claude/CLAUDE.md, CLAUDE.local.md]
    project: [CLAUDE.md, CLAUDE.local.md, AGENTS.md, .claude/CLAUDE.md, .claude/agents, .claude/commands, .claude/rules, .claude/skills, .claude/hooks, .claude/output-styles]
    secrets: ["${folder}/.credentials.json", "${folder}/backups"]
    pluginFiles: [.claude-plugin/plugin.json, .mcp.json, hooks/hooks.json]
    variables: [ANTHROPIC_*, CLAUDE_*, DISABLE_*, ENABLE_*, MCP_*, MAX_THINKING_TOKENS, MAX_MCP_OUTPUT_TOKENS, BASH_*_TIMEOUT_MS, BASH_MAX_OUTPUT_LENGTH,
                API_TIMEOUT_MS, AWS_REGION, AWS_DEFAULT_REGION, CLOUD_ML_REGION, VERTEX_REGION_*]
    withheld: [ANTHROPIC_*BASE_URL, ANTHROPIC_*API_KEY, ANTHROPIC_*AUTH_TOKEN, ANTHROPIC_CUSTOM_HEADERS, ANTHROPIC_FOUNDRY_RESOURCE, ANTHROPIC_PROFILE,
               AWS_BEARER_TOKEN_BEDROCK, CLAUDE_CODE_OAUTH_*, CLAUDE_CODE_USE_BEDROCK, CLAUDE_CODE_USE_VERTEX, CLAUDE_CODE_USE_FOUNDRY, CLAUDE_CODE_USE_MANTLE,
               CLAUDE_CODE_USE_ANTHROPIC_*, CLAUDE_CODE_USE_GATEWAY, CLAUDE_CODE_SKIP_*_AUTH, CLAUDE_CODE_CLIENT_*, CLAUDE_CODE_ENTRYPOINT, CLAUDE_CODE_SSE_PORT,
               CLAUDE_CODE_*SESSION*, CLAUDE_CODE_EXECPATH, CLAUDE_CODE_TMPDIR, CLAUDE_PROJECT_DIR, CLAUDE_PLUGIN_*, CLAUDE_ENV_FILE]
    variablesFrom: [settings, shell]
    baseUrl: ["${ANTHROPIC_BASE_URL}"]
    headers: ["${ANTHROPIC_CUSTOM_HEADERS}"]
    model: ["${ANTHROPIC_MODEL}", "${/model}"]
    servers: mcpServers
    reference: ${NAME}
    omit:
      /apiKeyHelper: &outside it runs outside the sandbox, if at all
      /awsAuthRefresh: *outside
      /awsCredentialExport: *outside
      /gcpAuthRefresh: *outside
      /otelHeadersHelper: *outside
      /primaryApiKey: ""
      # Nothing is asked here, and approved commands often hold passwords.
      /permissions/allow: ""
      /statusLine: nobody sees it
      /sandbox: &own-sandbox Coppice's sandbox takes its place
    forbidding: {/permissions/disableBypassPermissionsMode: the bypass of permission prompts}
    mergeInto: ${folder}/coppice.json
    merge: '{"sandbox": {"enabled": false}, "skipDangerousModePermissionPrompt": true}'
    # This variable beats the flag.
    effort: '{"env": {"CLAUDE_CODE_EFFORT_LEVEL": "{effort}"}}'
    optionalHosts: [api.anthropic.com, http-intake.logs.us5.datadoghq.com, downloads.claude.ai]
  hidden: [.claude/.credentials.json]
  state: [.claude, .claude.json, .cache/claude-cli-nodejs]

codex:
  install: npm install -g @openai/codex
  # Its own sandbox cannot commit, and this is its option for running inside another.
  command: [codex, exec, --json, --dangerously-bypass-approvals-and-sandbox, "{modelArgs}", "{resumeArgs}", "-"]
  modelArgs: [--model, "{model}"]
  efforts: [minimal, low, medium, high, xhigh, max, ultra]
  effortArgs: [--config, "model_reasoning_effort={effort}"]
  resumeArgs: [resume, "{session}"]
  attachArgs: ["{resumeArgs}", --dangerously-bypass-approvals-and-sandbox]
  format: codex
  # Those that its own model_providers define come on top of these.
  accounts:
    ollama:
      when: ["${/model_provider}=ollama"]
      upstream: http://localhost:11434
      path: /v1
      baseUrl: &oss-url ["${CODEX_OSS_BASE_URL}", "http://localhost:${CODEX_OSS_PORT}/v1"]
      routes: &codex-routes ["POST {path}/responses", "POST {path}/responses/compact", "GET {path}/models"]
      env: {CODEX_OSS_BASE_URL: "{gateway}{path}"}
      merge: '{"model_provider": "ollama"}'
    lmstudio:
      when: ["${/model_provider}=lmstudio"]
      upstream: http://localhost:1234
      path: /v1
      baseUrl: *oss-url
      routes: *codex-routes
      env: {CODEX_OSS_BASE_URL: "{gateway}{path}"}
      merge: '{"model_provider": "lmstudio"}'
    bedrock:
      when: ["${/model_provider}=amazon-bedrock"]
      upstream: https://bedrock-mantle.us-east-1.api.aws
      path: /openai/v1
      baseUrl:
        - ${/model_providers/amazon-bedrock/base_url}
        - https://bedrock-mantle.${/model_providers/amazon-bedrock/aws/region}.api.aws/openai/v1
        - https://bedrock-mantle.${AWS_REGION}.api.aws/openai/v1
      routes: *codex-routes
      key: {env: AWS_BEARER_TOKEN_BEDROCK}
      needs: *bedrock-needs
      env: {AWS_BEARER_TOKEN_BEDROCK: "{key}"}
      merge: '{"model_provider": "amazon-bedrock", "model_providers": {"amazon-bedrock": {"base_url": "{gateway}{path}", "aws": {"region": "us-east-1"}}}}'
    codex-api:
      upstream: &openai https://api.openai.com
      path: /v1
      routes: *codex-routes
      key: {env: CODEX_API_KEY}
      headers: &openai-headers {OpenAI-Organization: "${OPENAI_ORGANIZATION}", OpenAI-Project: "${OPENAI_PROJECT}"}
      env: &codex-key {CODEX_API_KEY: "{key}"}
      # Only the built-in provider has all of its tools.
      merge: &built-in '{"model_provider": "openai", "openai_base_url": "{gateway}{path}"}'
    token:
      upstream: https://chatgpt.com
      path: /backend-api/codex
      routes: *codex-routes
      key: {env: CODEX_ACCESS_TOKEN}
      # With a login, the built-in provider would ask ChatGPT where to send its requests.
      merge: &like-built-in '{"model_providers": {"coppice": {"name": "OpenAI", "requires_openai_auth": true, "supports_standalone_web_search": true}}}'
    login:
      upstream: https://chatgpt.com
      path: /backend-api/codex
      routes: *codex-routes
      merge: *like-built-in
      login:
        file: ${folder}/auth.json
        command: codex login
        accessToken: /tokens/access_token
        refreshToken: /tokens/refresh_token
        idToken: /tokens/id_token
        refreshedAt: /last_refresh
        headers: {ChatGPT-Account-ID: /tokens/account_id}
        tokenUrl: https://auth.openai.com/oauth/token
        clientId: app_EMoamEEZ73f0CkXaXp7hrann
        # Codex has no lock. This one keeps the server and `coppice shell` apart.
        locks: ["${folder}/.coppice-refresh.lock"]
        terms: If your own Codex refreshes at the same moment, you must log in again. Check that OpenAI's terms allow unattended use of your plan.
    saved-api:
      upstream: *openai
      path: /v1
      routes: *codex-routes
      login: {file: "${folder}/auth.json", command: codex login, accessToken: /OPENAI_API_KEY}
      headers: *openai-headers
      env: *codex-key
      merge: *built-in
    # Codex itself does not read this variable, so it comes last.
    api:
      # Codex itself no longer reads this pair, but that key is for that address.
      baseUrl: ["${/openai_base_url}", "${OPENAI_BASE_URL}"]
      upstream: *openai
      path: /v1
      routes: *codex-routes
      key: {env: OPENAI_API_KEY}
      headers: *openai-headers
      env: *codex-key
      merge: *built-in
  env:
    COPPICE_MODEL_KEY: "{key}"
  settings:
    reader: codex
    folder: ["${CODEX_HOME}", ~/.codex]
    files: [/etc/codex/config.toml, /etc/codex/hooks.json, "${folder}/config.toml", "${folder}/hooks.json", .../.codex/config.toml, .../.codex/hooks.json,
            /etc/codex/managed_config.toml]
    carry: ["${folder}/AGENTS.md", "${folder}/AGENTS.override.md", "${folder}/prompts", "${folder}/skills", "${folder}/rules", "${folder}/agents", "${folder}/hooks",
            "${folder}/memories", "${folder}/plugins/cache", ~/.agents/skills, /etc/codex/requirements.toml, /etc/codex/rules, /etc/codex/skills]
    project: [AGENTS.md, AGENTS.override.md, .codex/rules, .codex/agents, .codex/hooks, .codex/skills, .agents/skills]
    secrets: ["${folder}/auth.json", "${folder}/.credentials.json", "${folder}/.env"]
    pluginFiles: [.mcp.json, hooks/hooks.json]
    variables: [CODEX_HOME, AWS_REGION]
    withheld: [CODEX_OSS_*, OPENAI_BASE_URL, OPENAI_ORGANIZATION, OPENAI_PROJECT]
    variablesFrom: ["${folder}/.env", shell]
    baseUrl: ["${/openai_base_url}"]
    model: ["${/model}"]
    servers: mcp_servers
    paths: [model_instructions_file, experimental_compact_prompt_file, model_catalog_json, config_file]
    omit:
      /notify: it calls your desktop
      /otel: &telemetry the sandbox cannot reach your collector
      /sqlite_home: ""
      /log_dir: ""
    mergeInto: ${folder}/config.toml
    merge: >-
      {"model_provider": "coppice", "check_for_update_on_startup": false, "features": {"unbounded_connection_retries": false},
      "model_providers": {"coppice": {"name": "coppice", "base_url": "{gateway}{path}", "env_key": "COPPICE_MODEL_KEY", "wire_api": "responses"}}}
    optionalHosts: [chatgpt.com, ab.chatgpt.com]
  hidden: [.codex/auth.json, .codex/.credentials.json]
  state: [.codex]

gemini:
  install: npm install -g @google/gemini-cli
  # With --skip-trust it reads no project's settings by itself.
  command: [gemini, --output-format, stream-json, --approval-mode, yolo, --skip-trust]
  modelArgs: [--model, "{model}"]
  efforts: [minimal, low, medium, high]
  resumeArgs: [--resume, "{session}"]
  attachArgs: [--approval-mode, yolo, --skip-trust]
  format: gemini
  promptPrefix: "Task:\n"
  accounts:
    google-login:
      when: ["${/security/auth/selectedType}=oauth-personal", "${/security/auth/selectedType}=compute-default-credentials",
             "${/security/auth/selectedType}=cloud-shell", "!${/security/auth/selectedType} & ${GOOGLE_GENAI_USE_GCA}"]
      upstream: &gemini https://generativelanguage.googleapis.com
      unsupported: "it signs in with a Google account (security.auth.selectedType); choose an API key there, or set `account: api` for it in config.yaml"
    vertex-key:
      when: ["${/security/auth/selectedType}=vertex-ai & ${GOOGLE_API_KEY}", "!${/security/auth/selectedType} & ${GOOGLE_GENAI_USE_VERTEXAI} & ${GOOGLE_API_KEY}"]
      upstream: https://aiplatform.googleapis.com
      baseUrl: ["${GOOGLE_VERTEX_BASE_URL}"]
      routes: &gemini-routes
        - POST {path}/**/models/**:streamGenerateContent
        - POST {path}/**/models/**:generateContent
        - POST {path}/**/models/**:countTokens
        - GET {path}/v1beta/models
        - GET {path}/v1beta/models/*
      key: {env: GOOGLE_API_KEY}
      keyHeader: &x-goog-api-key "x-goog-api-key: {key}"
      env: {GOOGLE_API_KEY: "{key}"}
      merge: &vertex-ai '{"security": {"auth": {"selectedType": "vertex-ai"}}}'
    vertex:
      when: ["${/security/auth/selectedType}=vertex-ai", "!${/security/auth/selectedType} & ${GOOGLE_GENAI_USE_VERTEXAI}"]
      upstream: https://aiplatform.googleapis.com
      baseUrl:
        - ${GOOGLE_VERTEX_BASE_URL}
        - ${GOOGLE_CLOUD_LOCATION}=global -> https://aiplatform.googleapis.com
        - ${GOOGLE_CLOUD_LOCATION}=us -> https://aiplatform.us.rep.googleapis.com
        - ${GOOGLE_CLOUD_LOCATION}=eu -> https://aiplatform.eu.rep.googleapis.com
        - https://${GOOGLE_CLOUD_LOCATION}-aiplatform.googleapis.com
      routes: *gemini-routes
      key: *gcloud
      needs: *vertex-needs
      # With a key it leaves the project out of the path, so that goes in with the version.
      env: {GOOGLE_API_KEY: "{key}", GOOGLE_GENAI_API_VERSION: "v1beta1/projects/${GOOGLE_CLOUD_PROJECT}/locations/${GOOGLE_CLOUD_LOCATION}"}
      merge: *vertex-ai
    api:
      upstream: *gemini
      routes: *gemini-routes
      key: {env: GEMINI_API_KEY}
      keyHeader: *x-goog-api-key
      headers: {Authorization: "${GEMINI_API_KEY_AUTH_MECHANISM}=bearer -> Bearer {key}"}
      env: {GEMINI_API_KEY: "{key}"}
  env:
    GOOGLE_GEMINI_BASE_URL: "{gateway}{path}"
    GOOGLE_VERTEX_BASE_URL: "{gateway}{path}"
    GEMINI_SANDBOX: "false"
    GEMINI_CLI_NO_RELAUNCH: "true"
  settings:
    reader: gemini
    folder: ["${GEMINI_CLI_HOME}/.gemini", ~/.gemini]
    files: [/etc/gemini-cli/system-defaults.json, "${GEMINI_CLI_SYSTEM_DEFAULTS_PATH}", "${folder}/settings.json", .gemini/settings.json,
            /etc/gemini-cli/settings.json, "${GEMINI_CLI_SYSTEM_SETTINGS_PATH}"]
    carry: ["${folder}/commands", "${folder}/skills", "${folder}/agents", "${folder}/policies", "${folder}/extensions", "${folder}/hooks", "${folder}/system.md",
            "${folder}/mcp-server-enablement.json", "${folder}/acknowledgments", ~/.agents/skills]
    instructions: ["${folder}/GEMINI.md", GEMINI.md]
    project: [GEMINI.md, .gemini/system.md, .gemini/commands, .gemini/skills, .gemini/agents, .gemini/hooks, .agents/skills, .geminiignore]
    secrets: ["${folder}/.env", "${folder}/oauth_creds.json", "${folder}/gemini-credentials.json", "${folder}/*-oauth-tokens.json", "${folder}/extensions/*/.env"]
    plugins: ["${folder}/extensions/*"]
    pluginFiles: [gemini-extension.json, hooks/hooks.json]
    variables: [GEMINI_*, GOOGLE_GENAI_API_VERSION]
    withheld: [GOOGLE_*_BASE_URL, GOOGLE_GENAI_USE_*, GOOGLE_CLOUD_PROJECT, GOOGLE_CLOUD_LOCATION, GEMINI_API_KEY*, GEMINI_CLI_CUSTOM_HEADERS, GEMINI_CLI_TRUST*,
               GEMINI_CLI_SYSTEM_*, GEMINI_CLI_IDE_*, GEMINI_SANDBOX*, GEMINI_RESTRICTED_MODE, GEMINI_PROJECT_DIR, GEMINI_CWD, GEMINI_SESSION_ID]
    baseUrl: ["${GOOGLE_GEMINI_BASE_URL}"]
    headers: ["${GEMINI_CLI_CUSTOM_HEADERS}"]
    model: ["${GEMINI_MODEL}", "${/model/name}"]
    servers: mcpServers
    reference: ${NAME}
    paths: [policyPaths, adminPolicyPaths, customIgnoreFilePaths]
    omit:
      /security/auth: ""
      /tools/sandbox: *own-sandbox
      /telemetry: *telemetry
    forbidding: {/security/disableYoloMode: the yolo mode}
    mergeInto: ${folder}/settings.json
    # With a base URL and no selectedType, it exits at once.
    merge: '{"security": {"auth": {"selectedType": "gemini-api-key"}}, "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}}'
    effort: >-
      {"modelConfigs": {"customOverrides": [{"match": {"model": "chat-base-3"},
      "modelConfig": {"generateContentConfig": {"thinkingConfig": {"thinkingLevel": "{EFFORT}"}}}}]}}
    optionalHosts: [play.googleapis.com]
  hidden: [.gemini/oauth_creds.json, .gemini/gemini-credentials.json, .gemini/mcp-oauth-tokens.json, .gemini/.env]
  state: [.gemini]

opencode:
  install: npm install -g opencode-ai
  # Without a title it asks the model for one.
  command: [opencode, run, --format, json, --auto, --title, task]
  modelArgs: [--model, "{model}"]
  efforts: [none, minimal, low, medium, high, xhigh, max]
  effortArgs: [--variant, "{effort}"]
  resumeArgs: [--session, "{session}"]
  attachArgs: [--auto]
  format: opencode
  # Named after its providers, in the order in which it picks one. Those of its own settings and catalog come on top.
  accounts:
    amazon-bedrock:
      models: amazon-bedrock/
      upstream: https://bedrock-runtime.us-east-1.amazonaws.com
      baseUrl: ["https://bedrock-runtime.${/provider/amazon-bedrock/options/region}.amazonaws.com", "https://bedrock-runtime.${AWS_REGION}.amazonaws.com"]
      routes: ["POST {path}/model/**/converse", "POST {path}/model/**/converse-stream"]
      key: {env: AWS_BEARER_TOKEN_BEDROCK}
      env: {AWS_BEARER_TOKEN_BEDROCK: "{key}"}
    openai:
      models: openai/
      upstream: *openai
      path: /v1
      baseUrl: ["${OPENAI_BASE_URL}"]
      routes: &openai-routes ["POST {path}/responses", "POST {path}/responses/compact", "POST {path}/chat/completions", "GET {path}/models"]
      key: {env: OPENAI_API_KEY}
    opencode:
      models: opencode/
      upstream: https://opencode.ai
      path: /zen/v1
      routes: ["POST {path}/responses", "POST {path}/chat/completions", "POST {path}/messages", "POST {path}/models/**:streamGenerateContent"]
      key: {env: OPENCODE_API_KEY}
      headers: {x-api-key: "{key}"}
    google:
      models: google/
      upstream: *gemini
      path: /v1beta
      routes: ["POST {path}/models/**:streamGenerateContent", "POST {path}/models/**:generateContent"]
      key: {env: GOOGLE_GENERATIVE_AI_API_KEY}
      keyHeader: *x-goog-api-key
    openrouter:
      models: openrouter/
      upstream: https://openrouter.ai
      path: /api/v1
      routes: *openai-routes
      key: {env: OPENROUTER_API_KEY}
    anthropic:
      models: anthropic/
      upstream: *anthropic
      path: /v1
      baseUrl: ["${ANTHROPIC_BASE_URL}"]
      routes: ["POST {path}/messages", "POST {path}/messages/count_tokens", "GET {path}/models"]
      key: {env: ANTHROPIC_API_KEY}
      keyHeader: *x-api-key
  env:
    OPENCODE_CONFIG_CONTENT: >-
      {"provider": {"{account}": {"options": {"baseURL": "{gateway}{path}", "apiKey": "{key}"}}},
      "enabled_providers": ["{account}"], "snapshot": false}
    OPENCODE_DISABLE_AUTOUPDATE: "1"
    OPENCODE_DISABLE_MODELS_FETCH: "1"
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
    OPENCODE_DISABLE_SHARE: "1"
  settings:
    reader: opencode
    folder: ["${XDG_CONFIG_HOME}/opencode", ~/.config/opencode]
    files: ["${folder}/config.json", "${folder}/opencode.json", "${folder}/opencode.jsonc", "${OPENCODE_CONFIG}", .../opencode.json, .../opencode.jsonc,
            .../.opencode/opencode.json, .../.opencode/opencode.jsonc, ~/.opencode/opencode.json*, "${OPENCODE_CONFIG_DIR}/opencode.json*", /etc/opencode/opencode.json*]
    carry: ["${folder}/AGENTS.md", "${folder}/agent*", "${folder}/command*", "${folder}/mode*", "${folder}/plugin*", "${folder}/tool*", "${folder}/skill*", "${folder}/package*.json",
            "${folder}/node_modules", ~/.opencode/agent*, ~/.opencode/command*, ~/.opencode/plugin*, ~/.opencode/tool*, ~/.opencode/skill*, "${OPENCODE_CONFIG_DIR}/agent*",
            "${OPENCODE_CONFIG_DIR}/command*", "${OPENCODE_CONFIG_DIR}/plugin*", "${OPENCODE_CONFIG_DIR}/tool*", "${OPENCODE_CONFIG_DIR}/skill*", "${OPENCODE_CONFIG_DIR}/AGENTS.md",
            ~/.claude/CLAUDE.md, ~/.claude/skills, ~/.agents/skills, ~/.cache/opencode/packages]
    project: [AGENTS.md, CLAUDE.md, .opencode/agent, .opencode/agents, .opencode/command, .opencode/commands, .opencode/plugin, .opencode/plugins, .opencode/tool,
              .opencode/tools, .opencode/skill, .opencode/skills, .claude/skills, .agents/skills]
    secrets: [~/.local/share/opencode, "${XDG_DATA_HOME}/opencode"]
    variables: [OPENCODE_*, AWS_REGION]
    withheld: [OPENCODE_CONFIG, OPENCODE_CONFIG_CONTENT, OPENCODE_AUTH_CONTENT, OPENCODE_MODELS_PATH, OPENCODE_SERVER_*, OPENCODE_PID, XDG_*_HOME, OPENAI_BASE_URL, ANTHROPIC_BASE_URL]
    model: ["${/agent/build/model}", "${/model}"]
    servers: mcp
    reference: "{env:NAME}"
    paths: [instructions, plugin, paths]
    mergeInto: ${folder}/coppice.json
    merge: '{"$schema": "https://opencode.ai/config.json"}'
  hidden: [.local/share/opencode/auth.json, .local/share/opencode/mcp-auth.json]
  state: [.local/share/opencode, .local/state/opencode, .config/opencode, .opencode, .cache/opencode, .npm]

qwen:
  install: npm install -g @qwen-code/qwen-code
  command: [qwen, --output-format, stream-json, --approval-mode, yolo, --auth-type, openai]
  modelArgs: [--model, "{model}"]
  efforts: [low, medium, high, xhigh, max]
  resumeArgs: [--resume, "{session}"]
  attachArgs: [--approval-mode, yolo, --auth-type, openai]
  format: claude
  promptPrefix: "Task:\n"
  accounts:
    other:
      when: ["${/modelProviders}", "${/security/auth/selectedType} & !${/security/auth/selectedType}=openai", "!${OPENAI_BASE_URL} & !${/security/auth/baseUrl}"]
      upstream: *openai
      unsupported: >-
        it serves one OpenAI-compatible provider, and neither modelProviders nor another selectedType; export OPENAI_BASE_URL,
        OPENAI_API_KEY and OPENAI_MODEL, and set `account: api` for it in config.yaml if its settings name others
    api:
      upstream: *openai
      path: /v1
      routes: *openai-routes
      key: {env: OPENAI_API_KEY}
    saved-api:
      upstream: *openai
      path: /v1
      routes: *openai-routes
      keySetting: /security/auth/apiKey
  env:
    OPENAI_BASE_URL: "{gateway}{path}"
    OPENAI_API_KEY: "{key}"
    QWEN_SANDBOX: "false"
  settings:
    folder: ["${QWEN_HOME}", ~/.qwen]
    files: [/etc/qwen-code/system-defaults.json, "${folder}/settings.json", .mcp.json, .qwen/settings.json, /etc/qwen-code/settings.json]
    carry: ["${folder}/commands", "${folder}/skills", "${folder}/agents", "${folder}/extensions", "${folder}/hooks", "${folder}/output-language.md"]
    instructions: ["${folder}/QWEN.md", QWEN.md]
    project: [QWEN.md, AGENTS.md, .qwen/commands, .qwen/skills, .qwen/agents, .qwen/hooks]
    secrets: ["${folder}/.env", "${folder}/oauth_creds.json", "${folder}/mcp-oauth-tokens*", "${folder}/extensions/*/.env"]
    plugins: ["${folder}/extensions/*"]
    pluginFiles: [qwen-extension.json, hooks/hooks.json]
    variables: [QWEN_HOME, QWEN_MODEL, OPENAI_MODEL]
    withheld: [OPENAI_BASE_URL, OPENAI_API_KEY]
    variablesFrom: [shell, .qwen/.env, .env, "${folder}/.env", ~/.env, settings]
    baseUrl: ["${OPENAI_BASE_URL}", "${/security/auth/baseUrl}"]
    model: ["${OPENAI_MODEL}", "${/model/name}"]
    servers: mcpServers
    reference: ${NAME}
    omit: {/security/auth: "", /modelProviders: "", /tools/sandbox: *own-sandbox, /telemetry: *telemetry}
    # This file beats the repository's.
    mergeInto: /etc/qwen-code/settings.json
    merge: '{"modelProviders": {"openai": []}, "disableAllHooks": false, "general": {"enableAutoUpdate": false}}'
    effort: '{"model": {"reasoningEffort": "{effort}"}}'
    optionalHosts: [gb4w8c3ygj-default-sea.rum.aliyuncs.com]
  hidden: [.qwen/oauth_creds.json, .qwen/.env]
  state: [.qwen]

copilot:
  install: npm install -g @github/copilot
  command: [copilot, --output-format, json, --allow-all]
  modelArgs: [--model, "{model}"]
  efforts: [none, minimal, low, medium, high, xhigh, max]
  effortArgs: [--reasoning-effort, "{effort}"]
  resumeArgs: ["--resume={session}"]
  attachArgs: [--allow-all]
  format: copilot
  promptPrefix: "Task:\n"
  accounts:
    github:
      when: ["!${COPILOT_PROVIDER_BASE_URL}"]
      upstream: https://api.githubcopilot.com
      unsupported: it cannot serve a GitHub login; name your own provider with COPILOT_PROVIDER_BASE_URL and COPILOT_PROVIDER_API_KEY
    helper:
      upstream: *openai
      routes: &copilot-routes ["POST {path}/chat/completions", "POST {path}/responses", "POST {path}/v1/messages", "GET {path}/models"]
      key: {command: "${COPILOT_PROVIDER_API_KEY_COMMAND}"}
      headers: &copilot-headers {x-api-key: "${COPILOT_PROVIDER_TYPE}=anthropic -> {key}", api-key: "${COPILOT_PROVIDER_TYPE}=azure -> {key}"}
    token:
      upstream: *openai
      routes: *copilot-routes
      key: {env: COPILOT_PROVIDER_BEARER_TOKEN}
    api:
      upstream: *openai
      routes: *copilot-routes
      key: {env: COPILOT_PROVIDER_API_KEY}
      keyOptional: true
      headers: *copilot-headers
  env:
    COPILOT_PROVIDER_BASE_URL: "{gateway}{path}"
    COPILOT_PROVIDER_API_KEY: "{key}"
    COPILOT_OFFLINE: "true"
    COPILOT_AUTO_UPDATE: "false"
  # It unpacks 235 MB into a home that lacks this.
  home:
    copyOnWrite: [.cache/copilot/pkg]
  settings:
    folder: ["${COPILOT_HOME}", ~/.copilot]
    files: ["${folder}/settings.json", "${folder}/mcp-config.json", "${folder}/hooks/*.json", /etc/github-copilot/managed-settings.json]
    carry: ["${folder}/copilot-instructions.md", "${folder}/instructions", "${folder}/agents", "${folder}/skills", "${folder}/hooks", "${folder}/extensions",
            "${folder}/lsp-config.json", ~/.agents/skills]
    project: [AGENTS.md, .github/copilot-instructions.md, .github/instructions, .github/agents, .github/skills]
    unheeded: [.github/hooks, .github/mcp.json, .mcp.json]
    secrets: ["${folder}/config.json", "${folder}/providers.json", "${folder}/mcp-oauth-config", "${folder}/mcp-secrets"]
    variables: [COPILOT_HOME, COPILOT_MODEL, COPILOT_PROVIDER_*]
    withheld: [COPILOT_PROVIDER_BASE_URL, COPILOT_PROVIDER_API_KEY*, COPILOT_PROVIDER_BEARER_TOKEN, COPILOT_PROVIDER_HEADERS]
    baseUrl: ["${COPILOT_PROVIDER_BASE_URL}"]
    headers: ["${COPILOT_PROVIDER_HEADERS}"]
    model: ["${COPILOT_MODEL}"]
    servers: mcpServers
    reference: ${NAME}
    mergeInto: ${folder}/settings.json
  hidden: [.copilot/config.json, .copilot/providers.json]
  state: [.copilot, .cache/copilot]
