// Usage: node sandcastle.mjs BRANCH_PREFIX TASKS AT_ONCE SCRIPT, in a repository.
// Prints each agent's output, and "retried" for each run that failed and was made again.
import { run } from "@ai-hero/sandcastle";
import { bwrap } from "@ai-hero/sandcastle/sandboxes/bwrap";

const [prefix, tasks, atOnce, script] = process.argv.slice(2);
const sandbox = bwrap();
const agent = {
  name: "script",
  env: {},
  captureSessions: false,
  buildPrintCommand: ({ prompt }) => ({ command: prompt }),
  parseStreamLine: (text) => [{ type: "text", text }],
};

// Sandcastle takes no lock around `git worktree`, so runs at once can trip over each other.
async function runTask(task) {
  for (let tries = 1; ; tries++) {
    try {
      const branch = `${prefix}-${task}-${tries}`;
      return await run({ agent, sandbox, prompt: script, branchStrategy: { type: "branch", branch } });
    } catch (error) {
      if (tries === 5) throw error;
      console.log("retried");
    }
  }
}

let next = 0;
async function work() {
  while (next < Number(tasks)) {
    const result = await runTask(next++);
    console.log(`${result.stdout}\ncommits ${result.commits.length}`);
  }
}
await Promise.all(Array.from({ length: Number(atOnce) }, work));
