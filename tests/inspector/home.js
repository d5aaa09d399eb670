// A temporary home with a real daemon in it.

import { execFileSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PROGRAMS = process.env.WAYMARK_PROGRAMS ?? join(ROOT, "target/debug");

export class Home {
  path = realpathSync(mkdtempSync(join(tmpdir(), "wm")));
  #endpoint;

  /** The daemon needs git, and must find none of this machine's agents. */
  constructor() {
    const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
    mkdirSync(join(this.path, "bin"));
    symlinkSync(git, join(this.path, "bin/git"));
  }

  /** Runs one of the programs with a cleared environment, and gives what it prints. */
  run(program, args, { cwd = this.path, input = "" } = {}) {
    const env = {
      HOME: this.path,
      PATH: join(this.path, "bin"),
      WAYMARK_TEST_CLOCK: join(this.path, "clock"),
      WAYMARK_TEST_HOOK_MILLIS: "120000",
    };
    return execFileSync(join(PROGRAMS, program), args, { cwd, env, input, encoding: "utf8" });
  }

  waymark(...args) {
    return JSON.parse(this.run("waymark", ["--json", ...args]));
  }

  write(path, content) {
    mkdirSync(dirname(join(this.path, path)), { recursive: true });
    writeFileSync(join(this.path, path), content);
  }

  read(path) {
    return readFileSync(join(this.path, path), "utf8");
  }

  /** Whether any file of the store has this text in it. */
  holds(text) {
    const entries = readdirSync(join(this.path, ".waymark"), {
      recursive: true,
      withFileTypes: true,
    });
    const files = entries.filter((entry) => entry.isFile());
    return files.some(({ parentPath, name }) =>
      readFileSync(join(parentPath, name)).includes(text),
    );
  }

  git(project, ...args) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    const env = { HOME: this.path, PATH: process.env.PATH };
    execFileSync("git", [...identity, ...args], {
      cwd: join(this.path, project),
      env,
      stdio: "pipe",
    });
  }

  /** Stops the daemon's clock at `time`; without one it runs again. */
  setClock(time) {
    if (!time) return rmSync(join(this.path, "clock"), { force: true });
    this.write("clock.new", time.toISOString());
    renameSync(join(this.path, "clock.new"), join(this.path, "clock"));
  }

  /** A function that calls operations as this agent's shim would, from a project's folder. */
  agent(harness, project, { session = "", channel = "mcp" } = {}) {
    const folder = join(this.path, project);
    mkdirSync(folder, { recursive: true });
    const named = Object.entries({ channel, harness, folder, session });
    const headers = Object.fromEntries(
      named.map(([name, value]) => [`waymark-${name}`, encodeURIComponent(value)]),
    );
    const socketPath = (this.#endpoint ??= this.waymark("daemon", "start").endpoint);
    return async (operation, input = {}) => {
      const reply = await new Promise((resolve, reject) => {
        const options = {
          socketPath,
          method: "POST",
          path: `/v1/ops/${operation}`,
          headers,
          agent: false,
        };
        request(options, resolve).on("error", reject).end(JSON.stringify(input));
      });
      const body = await json(reply);
      if (reply.statusCode !== 200) throw new Error(`${operation}: ${body.error.message}`);
      return body;
    };
  }

  /** Sends one event through the real hook, as Claude Code does, and gives the context it injects. */
  hook(project, session, event, fields) {
    const cwd = join(this.path, project);
    const input = JSON.stringify({ session_id: session, cwd, hook_event_name: event, ...fields });
    const output = this.run("waymark-shim", ["hook", "claude-code"], { cwd, input });
    return JSON.parse(output.trim() || "{}").hookSpecificOutput?.additionalContext ?? "";
  }

  remove() {
    this.run("waymark", ["daemon", "stop"]);
    rmSync(this.path, { recursive: true, force: true, maxRetries: 3 });
  }
}
