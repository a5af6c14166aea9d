import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "famfile-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-background-networking"] });
after(() => browser.close().then(() => rmSync(scratch, { recursive: true })));

function project(fill) {
  const cwd = mkdtempSync(join(scratch, "p"));
  const env = { ...process.env, FAMFILE_NOW: "2026-03-10T11:00:00Z", FAMFILE_PATH: "subagents.md" };
  const famfile = (...words) => execFileSync(process.env.FAMFILE, words, { cwd, env, encoding: "utf8", stdio: "pipe" });
  fill(cwd, famfile);
  return { cwd, famfile };
}

const sample = project((cwd) => execFileSync(here("../../examples/sample-family.sh"), { cwd }));

const TRICKY = [
  '<img src=x onerror="alert(1)"> "] --> x', "style a fill:#f00; #35; &amp;", "`code` **bold** _it_ [l](http://a.invalid)",
  "%% comment $$x^2$$ fa:fa-car", "direction TB www.a.invalid", "1. - # > | \\ ; ::: ﬂ°°60¶ß", "检查 👩‍🔬 </script>",
];
const tricky = project((cwd, famfile) => {
  const ids = ["end", "graph", "a-->b", '"q"', "x_y_", "子1", "%%"];
  TRICKY.forEach((brief, at) => famfile("spawn", "--", ids[at], brief));
  famfile("init", TRICKY[0]);
  appendFileSync(join(cwd, "subagents.md"), "| odd | | Odd | <b>oepn</b> | |\n\n## Notes\n\n<script>alert(2)</script>\n\n![i](http://a.invalid/i.png) [j](javascript:alert(3))\n");
});

const large = project((cwd, famfile) => {
  const status = (n) => (n % 50 === 7 ? "open | (pending)" : n % 13 === 5 ? "closed-failed | Timed out" : "closed | Ported");
  const row = (n) => `| job-${n} | 2026-03-10T10:30:00Z | Port module ${n} | ${status(n)} | ${n % 10 ? `job-${n - (n % 10 > 5 ? 1 : n % 10)}` : ""} |\n`;
  const rows = Array.from({ length: 1000 }, (_, n) => row(n)).join("");
  writeFileSync(join(cwd, "subagents.md"), `# Sub-agent family — Big port\n\n| id | spawned_at | brief | status | result_summary | parent |\n|-|-|-|-|-|-|\n${rows}`);
  famfile("fold");
});

async function save(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}

/** Opens a family's page, and collects whatever it should not do. */
async function open({ cwd, famfile }, options = {}) {
  writeFileSync(join(cwd, "page.html"), famfile("tree", "--format", "html"));
  const page = await browser.newPage({ viewport: { width: 1150, height: 1000 }, ...options });
  const faults = [];
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  page.on("dialog", (dialog) => dialog.dismiss(faults.push("dialog")));
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(pathToFileURL(join(cwd, "page.html")).href);
  const shown = async (list = "#tree li") => (await page.locator(`${list}:visible code`).allTextContents()).join(" ");
  return { page, faults, shown };
}

test("the filter shows matches with their ancestors, in the tree and the timeline", async () => {
  const { page, shown, faults } = await open(sample);
  await save(page, "page");
  await page.getByRole("button", { name: "Collapse all" }).click();
  await page.getByRole("searchbox").fill("STAGING trace");
  assert.equal(await shown(), "perf trace");
  assert.equal(await shown("#timeline details"), "perf trace");
  await page.getByRole("searchbox").fill("");
  await page.getByRole("combobox").selectOption("closed-failed");
  assert.equal(await shown(), "docs zh perf trace");
  assert.equal(await page.getByRole("status").textContent(), "2 of 8");
  assert.deepEqual(faults, []);
});

test("the keyboard reaches the filter and collapses a branch", async () => {
  const { page, shown } = await open(sample);
  await page.keyboard.press("/");
  for (let stop = 0; stop < 4; stop++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await shown(), "docs export perf trace audit port");
  await page.keyboard.press("Space");
  assert.equal(await shown(), "docs links zh export perf trace audit port");
});

test("text stays text, doubts are on top, and nothing is loaded", async () => {
  const { page, faults } = await open(tricky);
  const text = await page.locator("body").innerText();
  for (const words of [...TRICKY, "<script>alert(2)</script>"]) assert.ok(text.includes(words), words);
  assert.match(await page.locator("header").innerText(), /cannot tell[^]*<b>oepn<\/b>/);
  assert.equal(await page.locator('img, a[href^="javascript"]').count(), 0);
  assert.deepEqual(faults, []);
});

test("it fits a phone, follows dark mode, and copes with 1,000 rows", async () => {
  for (const [name, family] of Object.entries({ sample, tricky, large })) {
    const { page, shown } = await open(family, { viewport: { width: 375, height: 1300 }, colorScheme: "dark" });
    await save(page, `phone-${name}`);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), name);
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(13, 17, 23)");
    if (family !== large) continue;
    assert.equal(await page.locator("#tree li").count(), 1000);
    await page.getByRole("searchbox").fill("job-997");
    assert.equal(await shown(), "job-990 job-995 job-996 job-997");
  }
});

async function diagram({ famfile }, name, ...flags) {
  const page = await browser.newPage({ viewport: { width: 1000, height: 900 } });
  await page.addScriptTag({ path: here("node_modules/mermaid/dist/mermaid.min.js") });
  const draw = async (source) => (document.body.innerHTML = (await mermaid.render("family", source)).svg);
  await page.evaluate(draw, famfile("tree", "--format", "mermaid", ...flags));
  await save(page, `mermaid-${name}`);
  return page.locator(".node").allTextContents();
}

test("Mermaid draws every row, whatever its id and brief hold", async () => {
  assert.equal((await diagram(sample, "sample")).length, 9);
  const nodes = await diagram(tricky, "tricky");
  // Mermaid drops the spaces at which it wraps a label.
  const bare = (text) => text.replaceAll(" ", "");
  for (const brief of TRICKY) assert.ok(nodes.some((node) => bare(node).includes(bare(brief))), `${brief} in ${nodes.join("\n")}`);
});

test("Mermaid draws a family past its own limits, open rows first", async () => {
  const nodes = await diagram(large, "large", "--all");
  assert.equal(nodes.filter((node) => node.includes("running")).length, 20);
  assert.ok(nodes.some((node) => node.includes("left out")));
});
