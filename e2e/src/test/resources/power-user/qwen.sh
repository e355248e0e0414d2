#!/bin/bash
# shellcheck source=/dev/null
. "${0%/*}/common.sh"
folder=~/.qwen

guard ~/guards
put "$folder/settings.json" <<END
{"security": {"auth": {"selectedType": "openai"}}, "privacy": {"usageStatisticsEnabled": false}, "model": {"name": "made-up", "reasoningEffort": "high"},
 "hooks": {"PreToolUse": [{"matcher": "run_shell_command", "hooks": [{"type": "command", "command": "$HOME/guards/guard.sh"}]}]},
 "mcpServers": {"user": $(server user), "remote": {"httpUrl": "$REMOTE", "discoveryTimeoutMs": 60000, "headers": {"Authorization": "Bearer remote-7f3a9c"}}}}
END
printf 'OPENAI_API_KEY=company-7f3a9c\nOPENAI_BASE_URL=%s/company/v1\n' "$MODEL" | put "$folder/.env"
echo MARK_USER | put "$folder/QWEN.md"
echo MARK_PROJECT >QWEN.md
commit QWEN.md
