// Usage: node client.mjs (1 | 2) (URL | PROGRAM). Lists and calls the team-desk tools.
import assert from "node:assert/strict";

const [major, target] = process.argv.slice(2);
const modules = major === "1" ? ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"] : ["client", "client/stdio"];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));

const client = new sdk.Client({ name: "test", version: "1" });
await client.connect(
  target.startsWith("http://")
    ? new sdk.StreamableHTTPClientTransport(new URL(target))
    : new sdk.StdioClientTransport({ command: target, args: ["serve"], env: process.env, stderr: "ignore" }),
);
const call = (name, args) => client.callTool({ name, arguments: args });

// Having listed the tools, the client checks each result against its output schema.
assert.equal((await client.listTools()).tools.length, 15);
assert.match(client.getInstructions(), /search_knowledge before you ask/);
assert.equal((await call("create_task", { title: "Ship it" })).structuredContent.owner, null);
const schedule = await call("create_schedule", { reminder: "Tea", trigger: { type: "interval", ms: "60000" } });
assert.equal(schedule.structuredContent.trigger.ms, 60000);
assert.equal((await call("generate_document", { markdown: "# Hi", format: "html" })).content[1].type, "resource");
const refusal = await call("update_task", { task_id: 1 });
assert.ok(refusal.isError && refusal.content[0].text.endsWith("Example: taskId=1"));
await client.close();
