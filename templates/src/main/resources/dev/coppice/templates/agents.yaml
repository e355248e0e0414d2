# The agents that Coppice knows. `agents:` in config.yaml has the same form, and overrides these key by key.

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
  upstream: https://api.anthropic.com
  key: {env: ANTHROPIC_API_KEY}
  keyHeader: "x-api-key: {key}"
  env:
    ANTHROPIC_BASE_URL: "{gateway}"
    ANTHROPIC_API_KEY: "{key}"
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
