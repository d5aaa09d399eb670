// Headless Chromium: the one that `CHROMIUM` names, else the one on the path.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** Long enough for a busy machine. It is there so that a test fails rather than hangs. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);

export function launch() {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath)
    throw new Error("Chromium was not found: install it, or set CHROMIUM to its path");
  return chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic"],
    timeout: PATIENCE_MS,
  });
}

/** A new page, and the list that its console errors and uncaught exceptions go to. */
export async function newPage(browser, options = {}) {
  const page = await (
    await browser.newContext({
      viewport: { width: 1360, height: 860 },
      locale: "en-GB",
      ...options,
    })
  ).newPage();
  const errors = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.stack));
  return { page, errors };
}

/** Goes to an address within the page, and waits until all of it has loaded. */
export async function show(page, address) {
  await page.getByText("Live", { exact: true }).waitFor();
  await page.evaluate(
    (address) =>
      new Promise((resolve) => {
        if (location.hash === `#/${address}`) resolve();
        addEventListener("hashchange", () => resolve(), { once: true });
        location.hash = `#/${address}`;
      }),
    address,
  );
  await page.locator("[aria-busy]").first().waitFor({ state: "detached" });
}
