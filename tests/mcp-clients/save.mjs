// Each official TypeScript client, in each way that it opens, saves a note and finds it again.
import assert from "node:assert/strict";
import process from "node:process";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as FirstClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as FirstTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const server = { command: process.argv[2] };
const clients = [
  ["sdk", FirstClient, FirstTransport, {}],
  ["handshake", Client, StdioClientTransport, {}],
  ["discovery", Client, StdioClientTransport, { versionNegotiation: { mode: "auto" } }],
];

for (const [name, Kind, Transport, options] of clients) {
  const client = new Kind({ name, version: "1" }, options);
  await client.connect(new Transport(server));
  const call = (tool, given) => client.callTool({ name: tool, arguments: given });

  const { tools } = await client.listTools();
  assert.ok(tools.some((tool) => tool.name === "remember"));
  await call("remember", { text: `greetings from ${name}` });
  const found = JSON.parse((await call("search_memory", { query: name })).content[0].text);
  assert.match(found.results[0].about, new RegExp(`by ${name},`));
  assert.equal((await call("remember", {})).isError, true);
  await client.close();
  process.stdout.write(`TypeScript client, ${name}: ok\n`);
}
