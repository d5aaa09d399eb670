// A test of the page in a real browser, against a real daemon. Any console error fails it.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launch, newPage, show } from "./browser.js";
import { Home } from "./home.js";

/** A little more than the page takes for the keys of one word. */
const BETWEEN_KEYS_MS = 350;

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** A test with its own home, in which only a person may approve. */
export function pageTest(name, body) {
  test(name, async () => {
    const home = new Home();
    home.write(".waymark/config.toml", "agent_approval = false");
    const { page, errors } = await newPage(browser);
    const agent = home.agent("codex", "shop");
    const person = home.agent("", "shop", { channel: "terminal" });
    const tools = {
      /** Signs in, and shows a view. */
      async open(address) {
        await page.goto(home.waymark("inspect", "--no-open").launchUrl);
        await show(page, address);
      },
      see: (text, within = "main") => page.locator(within).getByText(text).first().waitFor(),
      click: (name, within = "body") =>
        page.locator(within).getByRole("button", { name, exact: true }).click(),
      /** Presses a key by itself, as a shortcut must be. */
      async press(key) {
        await page.waitForTimeout(BETWEEN_KEYS_MS);
        await page.keyboard.press(key);
      },
      /** The texts of the records that pass a filter, sorted. */
      texts: async (filter) =>
        (await person("browse_records", filter)).records.map(({ text }) => text).sort(),
      /** Takes the console's errors, which must all be refusals with this status. */
      refused(status) {
        assert.notDeepEqual(errors, []);
        for (const error of errors.splice(0))
          assert.match(error, new RegExp(`status of ${status}`));
      },
    };
    try {
      await body({ home, page, errors, agent, person, ...tools });
      assert.deepEqual(errors, []);
    } catch (error) {
      if (!page.isClosed()) console.error(errors, await page.locator("body").innerText());
      throw error;
    } finally {
      await page.context().close();
      home.remove();
    }
  });
}
