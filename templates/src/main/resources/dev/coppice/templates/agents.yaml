# The agents that Coppice knows. `agents:` in config.yaml has the same form, and overrides these key by key.
# Order matters: the first installed agent is the default, and the first account with a credential is used.
# An account's routes are all that the gateway forwards with its credential.

shell:
  command: [bash, "{promptFile}"]
  script: true

claude:
  install: npm install -g @anthropic-ai/claude-code
  command:
    [claude, -p, --output-format, stream-json, --verbose, --dangerously-skip-permissions]
  modelArgs: [--model, "{model}"]
  resumeArgs: [--resume, "{session}"]
  format: claude
  # A prompt that begins with a slash would be taken for a command.
  promptPrefix: "Task:\n"
  accounts:
    api:
      upstream: https://api.anthropic.com
      routes: [POST /v1/messages, POST /v1/messages/count_tokens, GET /v1/models, GET /v1/models/*]
      key: {env: ANTHROPIC_API_KEY}
      keyHeader: "x-api-key: {key}"
      env: {ANTHROPIC_API_KEY: "{key}"}
    token:
      upstream: https://api.anthropic.com
      routes: [POST /v1/messages, POST /v1/messages/count_tokens, GET /v1/models, GET /v1/models/*]
      key: {env: CLAUDE_CODE_OAUTH_TOKEN}
      env: {CLAUDE_CODE_OAUTH_TOKEN: "{key}"}
    login:
      upstream: https://api.anthropic.com
      routes: [POST /v1/messages, POST /v1/messages/count_tokens, GET /v1/models, GET /v1/models/*]
      env: {CLAUDE_CODE_OAUTH_TOKEN: "{key}"}
      login:
        file: ~/.claude/.credentials.json
        command: claude auth login
        accessToken: /claudeAiOauth/accessToken
        refreshToken: /claudeAiOauth/refreshToken
        expiresAt: /claudeAiOauth/expiresAt
        tokenUrl: https://platform.claude.com/v1/oauth/token
        clientId: 9d1c250a-e61b-44d9-88ed-5944d1962f5e
        locks: [~/.claude/.oauth_refresh.lock, ~/.claude.lock]
  env:
    ANTHROPIC_BASE_URL: "{gateway}"
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
    DISABLE_AUTOUPDATER: "1"
    IS_SANDBOX: "1"
  home:
    copy: [.claude/CLAUDE.md, .claude/settings.json, .claude/agents, .claude/commands, .claude/rules, .claude/skills]
  # These hold keys, start programs of the host, or would send the agent past the gateway.
  omitKeys:
    .claude/settings.json: [env, apiKeyHelper, awsAuthRefresh, awsCredentialExport, otelHeadersHelper, statusLine, sandbox]
  hidden: [.claude/.credentials.json]
  state: [.claude, .claude.json, .cache/claude-cli-nodejs]

codex:
  install: npm install -g @openai/codex
  # Its own sandbox cannot commit in a linked worktree, and this is its option for running inside another.
  command: [codex, exec, --json, --dangerously-bypass-approvals-and-sandbox, "{modelArgs}", "{resumeArgs}", "-"]
  modelArgs: [--model, "{model}"]
  resumeArgs: [resume, "{session}"]
  format: codex
  accounts:
    api:
      upstream: https://api.openai.com
      path: /v1
      routes: ["POST {path}/responses", "POST {path}/responses/compact", "GET {path}/models"]
      key: {env: OPENAI_API_KEY}
    codex-api:
      upstream: https://api.openai.com
      path: /v1
      routes: ["POST {path}/responses", "POST {path}/responses/compact", "GET {path}/models"]
      key: {env: CODEX_API_KEY}
    token:
      upstream: https://chatgpt.com
      path: /backend-api/codex
      routes: ["POST {path}/responses", "POST {path}/responses/compact", "GET {path}/models"]
      key: {env: CODEX_ACCESS_TOKEN}
    login:
      upstream: https://chatgpt.com
      path: /backend-api/codex
      routes: ["POST {path}/responses", "POST {path}/responses/compact", "GET {path}/models"]
      login:
        file: ~/.codex/auth.json
        command: codex login
        accessToken: /tokens/access_token
        refreshToken: /tokens/refresh_token
        idToken: /tokens/id_token
        refreshedAt: /last_refresh
        headers: {ChatGPT-Account-ID: /tokens/account_id}
        tokenUrl: https://auth.openai.com/oauth/token
        clientId: app_EMoamEEZ73f0CkXaXp7hrann
        # Codex has no lock. This one keeps the server and `coppice shell` apart.
        locks: [~/.codex/.coppice-refresh.lock]
    saved-api:
      upstream: https://api.openai.com
      path: /v1
      routes: ["POST {path}/responses", "POST {path}/responses/compact", "GET {path}/models"]
      login: {file: ~/.codex/auth.json, command: codex login, accessToken: /OPENAI_API_KEY}
  env:
    COPPICE_MODEL_KEY: "{key}"
  # The built-in provider ignores OPENAI_BASE_URL. The user's own config.toml can hold keys, so it is not copied.
  files:
    .codex/config.toml: |
      model_provider = "coppice"
      check_for_update_on_startup = false
      [model_providers.coppice]
      name = "coppice"
      base_url = "{gateway}{path}"
      env_key = "COPPICE_MODEL_KEY"
      wire_api = "responses"
      [analytics]
      enabled = false
      [features]
      plugins = false
      apps = false
      unbounded_connection_retries = false
  home:
    copy: [.codex/AGENTS.md, .codex/prompts, .codex/skills, .agents/skills]
  hidden: [.codex/auth.json, .codex/.credentials.json]
  state: [.codex]

gemini:
  install: npm install -g @google/gemini-cli
  command: [gemini, --output-format, stream-json, --approval-mode, yolo, --skip-trust]
  modelArgs: [--model, "{model}"]
  resumeArgs: [--resume, "{session}"]
  format: gemini
  promptPrefix: "Task:\n"
  accounts:
    api:
      upstream: https://generativelanguage.googleapis.com
      routes:
        - POST /v1beta/models/**:streamGenerateContent
        - POST /v1beta/models/**:generateContent
        - POST /v1beta/models/**:countTokens
        - GET /v1beta/models
        - GET /v1beta/models/*
      key: {env: GEMINI_API_KEY}
      keyHeader: "x-goog-api-key: {key}"
  env:
    GOOGLE_GEMINI_BASE_URL: "{gateway}"
    GEMINI_API_KEY: "{key}"
    GEMINI_SANDBOX: "false"
    GEMINI_CLI_NO_RELAUNCH: "true"
  # With a base URL and no selectedType, it exits at once.
  files:
    .gemini/settings.json: |
      {"security": {"auth": {"selectedType": "gemini-api-key"}},
       "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
       "privacy": {"usageStatisticsEnabled": false}}
  home:
    copy: [.gemini/GEMINI.md, .gemini/commands, .gemini/skills, .agents/skills]
  hidden: [.gemini/oauth_creds.json, .gemini/mcp-oauth-tokens.json, .gemini/.env]
  state: [.gemini]

opencode:
  install: npm install -g opencode-ai
  # Without a title it asks the model for one.
  command: [opencode, run, --format, json, --auto, --pure, --title, task]
  modelArgs: [--model, "{model}"]
  resumeArgs: [--session, "{session}"]
  format: opencode
  # Each names a model, since with none it would call a service of its own.
  accounts:
    anthropic:
      models: anthropic/
      model: anthropic/claude-sonnet-4-5
      upstream: https://api.anthropic.com
      path: /v1
      routes: ["POST {path}/messages", "POST {path}/messages/count_tokens", "GET {path}/models"]
      key: {env: ANTHROPIC_API_KEY}
      keyHeader: "x-api-key: {key}"
    openai:
      models: openai/
      model: openai/gpt-5
      upstream: https://api.openai.com
      path: /v1
      routes: ["POST {path}/responses", "POST {path}/responses/compact", "POST {path}/chat/completions", "GET {path}/models"]
      key: {env: OPENAI_API_KEY}
  env:
    OPENCODE_CONFIG_CONTENT: >-
      {"provider": {"{account}": {"options": {"baseURL": "{gateway}{path}", "apiKey": "{key}"}}},
      "enabled_providers": ["{account}"], "instructions": ["/workspace/AGENTS.md"], "snapshot": false}
    # It would edit the repository's opencode.json. This also hides AGENTS.md, which is named above instead.
    OPENCODE_DISABLE_PROJECT_CONFIG: "1"
    OPENCODE_DISABLE_AUTOUPDATE: "1"
    OPENCODE_DISABLE_MODELS_FETCH: "1"
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
    OPENCODE_DISABLE_SHARE: "1"
  # Without these it downloads its plugin kit into every new home, though plugins are off.
  files:
    .config/opencode/node_modules/.keep: ""
    .config/opencode/package-lock.json: '{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}'
  home:
    copy: [.config/opencode/AGENTS.md, .config/opencode/agents, .config/opencode/commands, .config/opencode/skills, .agents/skills]
  hidden: [.local/share/opencode/auth.json, .local/share/opencode/mcp-auth.json]
  state: [.local/share/opencode, .local/state/opencode, .config/opencode, .cache/opencode, .npm]
