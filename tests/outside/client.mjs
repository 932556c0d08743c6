// The official TypeScript clients against this project's servers.
// Usage: node client.mjs (calls | questions | tasks | cancel) (1 | 2) REVISION (URL | PROGRAM)
import assert from "node:assert/strict";

const [scenario, major, revision, target] = process.argv.slice(2);
const modules =
  major === "1"
    ? ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js", "sdk/types.js"]
    : ["client", "client/stdio", "client/ext/tasks"];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));
const isOverHttp = target.startsWith("http://");
const isCurrentRevision = revision === "2026-07-28";

/** Connects, and checks that the revision is the one under test. */
async function connect(options = {}, prepare = () => {}) {
  // Version 2 speaks 2025-11-25 unless it is told to negotiate.
  const negotiation = isCurrentRevision ? { versionNegotiation: { mode: "auto" } } : {};
  const client = new sdk.Client({ name: "test", version: "1" }, { ...options, ...negotiation });
  prepare(client);
  await client.connect(
    isOverHttp
      ? new sdk.StreamableHTTPClientTransport(new URL(target))
      : new sdk.StdioClientTransport({ command: target, args: ["serve"], env: process.env, stderr: "ignore" }),
  );
  if (major === "2") assert.equal(client.getNegotiatedProtocolVersion(), revision);
  // Having listed the tools, the client checks each result against its output schema.
  const { tools } = await client.listTools();
  return { client, tools, call: (name, args) => client.callTool({ name, arguments: args }) };
}

async function calls() {
  const { client, tools, call } = await connect();
  assert.equal(tools.length, 17);
  assert.match(client.getInstructions(), /search_knowledge before you ask/);
  assert.equal((await call("create_task", { title: "Ship it" })).structuredContent.owner, null);
  const schedule = await call("create_schedule", { reminder: "Tea", trigger: { type: "interval", ms: "60000" } });
  assert.equal(schedule.structuredContent.trigger.ms, 60000);
  assert.equal((await call("generate_document", { markdown: "# Hi", format: "html" })).content[1].type, "resource");
  const refusal = await call("update_task", { task_id: 1 });
  assert.ok(refusal.isError && refusal.content[0].text.endsWith("Example: taskId=1"));
  // Without the extension, a task tool is a plain call.
  assert.ok(Array.isArray((await call("find_duplicate_notes", {})).structuredContent.pairs));
  await client.close();
}

async function questions() {
  const asked = [];
  let reply;
  const { client, call } = await connect({ capabilities: { elicitation: { form: {} } } }, (client) =>
    client.setRequestHandler(major === "1" ? sdk.ElicitRequestSchema : "elicitation/create", async ({ params }) => {
      asked.push(params);
      return reply;
    }),
  );
  const created = await call("create_schedule", { reminder: "Tea", trigger: { type: "interval", ms: 60000 } });
  const scheduleId = created.structuredContent.id;
  const exists = async () => (await call("list_schedules", {})).structuredContent.schedules.some(({ id }) => id === scheduleId);
  const canBeAsked = isCurrentRevision || !isOverHttp;

  for (const action of ["decline", "cancel", "accept"]) {
    reply = action === "accept" ? { action, content: {} } : { action };
    const result = await call("remove_schedule", { scheduleId });
    const isRemoved = canBeAsked && action === "accept";
    assert.equal(Boolean(result.isError), !isRemoved, JSON.stringify(result));
    assert.equal(await exists(), !isRemoved);
  }
  const question = 'Delete the reminder "Tea" for good?';
  assert.deepEqual(asked.map(({ message }) => message), canBeAsked ? [question, question, question] : []);

  if (canBeAsked) {
    reply = { action: "accept", content: { done: "The import", next: "测试" } };
    await call("collect_stand_up", { project: "billing" });
    assert.deepEqual(asked.at(-1).requestedSchema.required.toSorted(), ["done", "next"]);
    const [latest] = (await call("list_messages", {})).structuredContent.messages;
    assert.equal(latest.content, "Stand-up for billing\n\n- Done: The import\n- Next: 测试");
  }
  await client.close();
}

async function tasks() {
  const extension = new sdk.TasksClientExtension();
  const { client, call } = await connect({ extensions: [extension] });
  for (const title of ["Freeze", "Freezes"]) await call("save_note", { title, body: "Nobody deploys anything on a Friday." });
  const { kind, task } = await extension.callTool({ name: "find_duplicate_notes", arguments: {} });
  assert.equal(kind, "task");
  const ended = await extension.waitFor(task.taskId, { pollIntervalMs: 20 });
  assert.equal(ended.status, "completed");
  assert.equal(ended.result.structuredContent.pairs[0].newerTitle, "Freezes");
  await client.close();
}

async function cancel() {
  const extension = new sdk.TasksClientExtension();
  const { client } = await connect({ extensions: [extension] });
  const { task } = await extension.callTool({ name: "slow_compute", arguments: { seconds: 600 } });
  const cancelOnProgress = async ({ statusMessage }) => {
    if (statusMessage?.startsWith("Computing (")) await extension.cancel(task.taskId);
  };
  const ended = await extension.waitFor(task.taskId, { pollIntervalMs: 20, onUpdate: cancelOnProgress });
  assert.equal(ended.status, "cancelled");
  await client.close();
}

await { calls, questions, tasks, cancel }[scenario]();
