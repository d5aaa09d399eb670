// A person's home folder with the agents in it, and Waymark installed.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { networkInterfaces, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { ALL_AGENTS, type Agent } from "./agents.ts";
import { type Reply, startModel } from "./model.ts";

const PROGRAMS = ["waymark", "waymarkd", "waymark-shim"];
const PATIENCE_MS = 300_000;

export interface Turn {
  session: string;
  /** The first request to the model: the prompt, and all that was injected with it. */
  opening: string;
  /** The last request, which also holds the result of each tool call. */
  closing: string;
  requests: string[];
}

export class Home {
  readonly #root: string;
  readonly #dir: string;
  readonly #bin: string;

  private constructor(root: string) {
    this.#root = root;
    this.#dir = join(root, "Test User");
    this.#bin = join(this.#dir, "bin");
  }

  static async withWaymark(): Promise<Home> {
    assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "start these tests with tests/harnesses/run.sh");
    const home = new Home(await mkdtemp(join(tmpdir(), "waymark-")));
    for (const [name, content] of ALL_AGENTS.flatMap((agent) => Object.entries(agent.files))) {
      const path = join(home.#dir, name);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, content);
    }
    // The install prefers these links, so each agent has to run a path with a space in it.
    await mkdir(home.#bin);
    for (const program of PROGRAMS) await symlink(join(process.env.PROGRAMS_DIR ?? "", program), join(home.#bin, program));
    await home.waymark(["install", "--no-service", "--no-model"]);
    return home;
  }

  /** Makes a git repository and gives its path. */
  async project(name: string): Promise<string> {
    await this.#run(["git", "init", "--quiet", name], this.#dir);
    return join(this.#dir, name);
  }

  async waymark<Result>(args: string[], folder: string = this.#dir): Promise<Result> {
    return JSON.parse(await this.#run(["waymark", "--json", ...args], folder));
  }

  /** One new session of one turn, in which the model gives the replies of `script`. */
  async talk(agent: Agent, project: string, prompt: string, script: Reply[]): Promise<Turn> {
    const model = await startModel(script);
    try {
      const { command, env } = agent.launch(model.url, prompt);
      const printed = await this.#run(command, project, env);
      const [session, opening, closing] = [agent.session.exec(printed)?.[1], model.requests[0], model.requests.at(-1)];
      assert.ok(session && opening && closing, `${agent.name} did not reach the model:\n${printed}`);
      assert.ok(opening.includes(prompt), `${agent.name} did not send the prompt`);
      return { session, opening, closing, requests: model.requests };
    } finally {
      model.close();
    }
  }

  async remove(): Promise<void> {
    await this.waymark(["daemon", "stop"]);
    await rm(this.#root, { recursive: true, maxRetries: 5 });
  }

  async #run([program = "", ...args]: string[], cwd: string, extra: Record<string, string> = {}): Promise<string> {
    const env = {
      HOME: this.#dir,
      PATH: `${this.#bin}:${process.env.PATH}`,
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      // A debug build on a busy machine can miss a hook's deadline, which is not what is tested here.
      WAYMARK_TEST_HOOK_MILLIS: "60000",
      ...extra,
    };
    const running = promisify(execFile)(program, args, { cwd, env, timeout: PATIENCE_MS });
    running.child.stdin?.end();
    return (await running).stdout;
  }
}
