import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import * as families from "./families.js";
import { ANSWER, DESKTOP, LONG_ID, PHONE, TRICKY, open, project, save } from "./families.js";

const [sample, twenty, awkward, tricky, large, hooked] = ["sample", "twenty", "awkward", "tricky", "large", "hooked"].map((name) => families[name]());

/** Whether all of an element is on the screen, with nothing over it. */
const isInView = (locator) =>
  locator.evaluate((element) => {
    const { left, top, bottom } = element.getBoundingClientRect();
    return bottom <= innerHeight && element.contains(document.elementFromPoint(left + 4, top + 4));
  });

const style = (locator, name) => locator.evaluate((element, name) => getComputedStyle(element)[name], name);
const marks = (track) => track.locator(".lane i").evaluateAll((marks) => marks.map((mark) => mark.className));

test("who is open and what to do is on the first screen, the most pressing first", async () => {
  for (const screen of [PHONE, DESKTOP]) {
    const { page, shown } = await open(twenty, screen);
    assert.equal(await page.locator("#tree > li").count(), 20);
    assert.equal(await shown("#open"), "backfill-eu review backfill load watch cutover");
    assert.ok(await isInView(page.locator("#open .next").nth(2)));
    assert.match(await page.locator("#open li").nth(1).innerText(), /review it, then famfile accept review/);
    assert.match(await page.locator("#open li").nth(2).innerText(), /stale for 1h 30m/);
  }
});

test("an open row links to its place in the tree, through a filter and a collapsed branch", async () => {
  const { page, row, search } = await open(twenty, PHONE);
  await search("invoices");
  await page.getByRole("button", { name: "Collapse all" }).click();
  await page.getByRole("link", { name: "backfill-eu" }).click();
  assert.ok(await isInView(row("backfill-eu")));
});

test("the filter offers the states that rows show, and each choice shows as many as it says", async () => {
  const { page, shown, choose, count } = await open(twenty);
  const options = await page.locator("optgroup option").allTextContents();
  const offered = options.map((option) => option.split(" ")[0]);
  for (const state of await page.locator("#tree .state").allTextContents()) assert.ok(offered.includes(state.slice(2)), state);
  assert.ok(!offered.includes("partial"));
  for (const option of options) {
    const [, kind, number] = option.match(/(.+) \((\d+)\)/);
    await choose(kind);
    assert.equal(await count(), `${number} of 20 shown`);
  }
  await choose("lost");
  assert.equal(await shown(), "backfill backfill-eu");
  assert.equal(await shown("#timeline"), "backfill-eu");
});

test("the search covers people's words and not the page's labels", async () => {
  const { page, shown, search, count, faults } = await open(twenty);
  for (const label of ["running", "famfile", "next", "attempt", "role", "below"]) {
    await search(label);
    assert.equal(await count(), "0 of 20 shown", label);
  }
  await page.getByRole("button", { name: "Collapse all" }).click();
  await search("REPLICA shard");
  assert.equal(await shown(), "backfill backfill-us");
  await search("reviewer");
  assert.equal(await shown(), "review");
  assert.deepEqual(faults, []);
});

test("the count and the rows agree with the controls after Back", async () => {
  const { page, shown, search, choose, count } = await open(twenty);
  await search("backfill");
  await choose("open");
  await page.goto("about:blank");
  await page.goBack();
  await page.getByText("2 of 20 shown").waitFor({ timeout: 5000 });
  assert.equal(await page.getByRole("searchbox").inputValue(), "backfill");
  assert.deepEqual([await shown(), await count()], ["backfill backfill-eu", "2 of 20 shown"]);
});

test("a collapsed branch says how many below it are open, and the count follows", async () => {
  const { page, row, count } = await open(twenty);
  assert.doesNotMatch(await row("backfill").innerText(), /below/);
  await page.getByRole("button", { name: "Children of backfill" }).click();
  assert.match(await row("backfill").innerText(), /2 below, 1 open/);
  assert.equal(await count(), "18 of 20 shown, 2 collapsed");
});

test("the keyboard reaches the search and collapses a branch", async () => {
  const { page, shown } = await open(sample);
  await page.keyboard.press("/");
  for (let stop = 0; stop < 4; stop++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await shown(), "docs export perf trace audit port");
  await page.keyboard.press("Space");
  assert.equal(await shown(), "docs links zh export perf trace audit port");
});

test("a match scrolls into view, from above and from below", async () => {
  for (const [scrollTo, words, id] of [[0, "rounding", "review"], [2500, "port", "invoices"]]) {
    const { page, row } = await open(twenty, PHONE);
    await page.evaluate((top) => scroll(0, top), scrollTo);
    await page.keyboard.press("/");
    await page.keyboard.type(words);
    assert.ok(await isInView(row(id)), id);
    assert.ok(await isInView(page.getByRole("searchbox")), id);
  }
});

test("the timeline gives durations and ticks, and marks each attempt however short", async () => {
  const { page, track } = await open(twenty);
  assert.deepEqual(await track("load").locator(".duration").allTextContents(), ["#1: 2s", "#2: 1s", "#3: 39m"]);
  assert.equal(await track("cutover").locator(".duration").textContent(), "not started");
  const bars = await Promise.all((await track("load").locator(".bar").all()).map((bar) => bar.boundingBox()));
  assert.ok(bars.every((bar) => bar.width >= 4));
  assert.equal(new Set(bars.map((bar) => bar.y)).size, 3);
  const tick = await page.locator("#ticks").getByText("09:30").boundingBox();
  assert.ok(Math.abs(tick.x - (await track("backfill").locator(".bar").boundingBox()).x) <= 1);
  await track("watch").scrollIntoViewIfNeeded();
  assert.ok(await isInView(page.locator("#ticks").getByText("09:30")));
});

test("the timeline rescales to the filter", async () => {
  const { page, track, search } = await open(twenty);
  await search("runbook");
  const [bar, lane] = [await track("runbook").locator(".bar").boundingBox(), await track("runbook").locator(".lane").boundingBox()];
  assert.ok(Math.abs(bar.width - lane.width) <= 1);
  assert.match(await page.locator("#range").textContent(), /10:25:00 to .*10:30:00/);
  assert.ok((await page.locator("#ticks span").allTextContents()).includes("10:27:00"));
});

test("the timeline shows the whole of a long id", async () => {
  for (const screen of [PHONE, DESKTOP]) {
    const { track } = await open(awkward, screen);
    const isWhole = await track(LONG_ID(5)).locator(".name").evaluate((name) => {
      return name.querySelector(".id").getBoundingClientRect().right <= name.getBoundingClientRect().right;
    });
    assert.ok(isWhole);
  }
});

test("the timeline agrees with the file after hand edits", async () => {
  const edited = project(({ at, edit, append }) => {
    for (const id of ["reopened", "shut"]) at("09:00", "spawn", id, `Work on ${id}`);
    at("09:30", "close", "reopened", "Done");
    edit("| closed | Done |", "| open | (pending) |");
    edit("Work on shut | open | (pending)", "Work on shut | closed-failed | Gave up");
    append("| added | 2026-03-10T10:00:00Z | Typed | open | (pending) |\n| undated | | Typed too | closed | Done |\n");
  });
  const { page, track } = await open(edited);
  await save(page, "edited");
  assert.deepEqual(await marks(track("reopened")), ["bar running", "bar running inferred"]);
  assert.equal(await track("reopened").locator(".duration").textContent(), "2h");
  assert.deepEqual(await marks(track("shut")), ["bar running", "ending failed inferred"]);
  assert.equal(await track("shut").locator(".duration").textContent(), "not timed");
  assert.deepEqual(await marks(track("added")), ["bar running inferred"]);
  assert.equal(await track("added").locator(".duration").textContent(), "1h");
  assert.match(await track("undated").innerText(), /accepted with no time recorded/);
});

test("a row shows its cost and opens to its whole answer, which the search covers", async () => {
  const { page, row, shown, search } = await open(hooked, PHONE);
  assert.equal(await row("a1").locator(".cost").innerText(), "1,234,567 tokens · 14 tool calls · Explore · model-small");
  assert.match(await page.locator("#totals").innerText(), /1,236,167 tokens for 3 rows/);
  assert.equal(await row("a2").locator(".answer").count(), 0);
  assert.match(await row("a3").innerText(), /attempt 2 30m/);
  await row("a3").getByText("Answer of attempt 1").click();
  assert.match(await row("a3").innerText(), /Keep the notice/);
  await search("wombat");
  await save(page, "answer");
  assert.equal(await shown(), "a1");
  const answer = row("a1").locator("pre");
  assert.equal(await answer.innerText(), ANSWER);
  assert.ok((await answer.boundingBox()).height < PHONE.viewport.height);
  const found = await page.evaluate(() => [...CSS.highlights.get("found")][0].getBoundingClientRect().toJSON());
  assert.ok(found.top > 0 && found.bottom < PHONE.viewport.height);
});

test("right-to-left text keeps apart from its neighbours", async () => {
  const { row } = await open(awkward);
  const box = (selector) => row("תרגום").locator(selector).boundingBox();
  const [id, state, brief, result] = [await box(".id"), await box(".state"), await box(".brief bdi"), await box(".result bdi")];
  assert.ok(id.x + id.width <= state.x && brief.y < result.y);
  assert.equal(await style(row("תרגום").locator(".result bdi"), "direction"), "rtl");
  assert.equal(await style(row("תרגום").locator(".result"), "direction"), "ltr");
});

test("each state has its own colour and sign, and commands look like code", async () => {
  for (const colorScheme of ["light", "dark"]) {
    const looks = new Map();
    for (const family of [twenty, awkward]) {
      const { page } = await open(family, { ...DESKTOP, colorScheme });
      const read = (states) => states.map((state) => [state.textContent, getComputedStyle(state).color]);
      for (const [text, colour] of await page.locator("#tree .state").evaluateAll(read)) looks.set(text[0], colour);
      assert.match(await style(page.locator("#tree .next code").first(), "fontFamily"), /monospace/);
    }
    assert.deepEqual([looks.size, new Set(looks.values()).size], [9, 9]);
  }
});

/** The text on the page whose contrast is under 4.5:1. It runs in the browser. */
function faintText() {
  const luminance = (colour) => {
    const [r, g, b] = colour.match(/[\d.]+/g).map((part) => (part / 255 <= 0.04045 ? part / 255 / 12.92 : ((part / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  const isFaint = (element) => {
    let behind = element;
    while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
    for (let above = element; above; above = above.parentElement) if (getComputedStyle(above).opacity !== "1") return true;
    const ratio = luminance(getComputedStyle(element).color) / luminance(getComputedStyle(behind).backgroundColor);
    return Math.max(ratio, 1 / ratio) < 4.5;
  };
  return [...document.querySelectorAll("body *")].filter((element) => element.checkVisibility() && hasText(element) && isFaint(element)).map((element) => element.outerHTML);
}

test("all text has a contrast of 4.5:1 and fits the screen, in light and dark", async () => {
  for (const [name, family] of Object.entries({ twenty, awkward, tricky, hooked })) {
    for (const [screenName, screen] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
      for (const colorScheme of ["light", "dark"]) {
        const { page, choose } = await open(family, { ...screen, colorScheme });
        await save(page, `${name}-${screenName}-${colorScheme}`, { fullPage: true });
        assert.equal(await style(page.locator("body"), "backgroundColor"), colorScheme === "dark" ? "rgb(13, 17, 23)" : "rgb(255, 255, 255)");
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), name);
        assert.deepEqual(await page.evaluate(faintText), []);
        if (family === twenty) {
          await choose("failed");
          assert.equal(await page.locator(".context:visible").count(), 1);
          assert.deepEqual(await page.evaluate(faintText), []);
        }
        await page.close();
      }
    }
  }
});

test("the totals agree with the verdict and the list, or say why not", async () => {
  const header = async (family) => (await open(family)).page.locator("header").innerText();
  assert.match(await header(twenty), /5 still open[^]*20 rows: 6 open, 12 closed, 2 closed-failed\. The verdict leaves out 1 detached open row\./);
  const folded = families.twenty();
  folded.famfile("fold");
  assert.match(await header(folded), /20 rows: .* The list includes 14 folded rows from the archive\./);
  rmSync(join(folded.cwd, "subagents.archive.md"));
  assert.match(await header(folded), /20 rows: .* The list lacks 14 folded rows whose archive is missing\./);
  assert.equal(await (await open(folded)).count(), "6 of 6 shown");
});

test("the terminal's warnings appear", async () => {
  const namesakes = project(({ famfile, edit }) => {
    for (const id of ["a", "b"]) famfile("spawn", id, `Work on ${id}`);
    famfile("close", "a", "Done");
    famfile("fold");
    edit("| b |", "| a | 2026-03-09T08:00:00Z | Other work | closed | Done |\n| b |");
  });
  for (const family of [namesakes, tricky]) {
    const warning = family.famfile("tree").split("\n").find((line) => line.startsWith("! "));
    const { page } = await open(family);
    assert.ok((await page.locator("#warnings").innerText()).includes(warning.slice(2).replaceAll("`", "")), warning);
  }
  namesakes.edit(/\| b \|.*\n/, "");
  assert.match(await (await open(namesakes)).page.locator("#warnings").innerText(), /b is open in the history, but its row is gone/);
});

test("on a phone the controls never cover what has the focus", async () => {
  const { page } = await open(awkward, PHONE);
  await page.locator("#tree .toggle").last().focus();
  await page.evaluate(() => scrollBy(0, document.activeElement.getBoundingClientRect().top - innerHeight / 2));
  for (let step = 0; step < 7; step += 1) {
    await page.keyboard.press("Shift+Tab");
    const gap = () => document.activeElement.getBoundingClientRect().top - document.getElementById("controls").getBoundingClientRect().bottom;
    assert.ok((await page.evaluate(gap)) >= 0, `step ${step}`);
  }
});

test("many doubts, a long result and nine levels do not swamp a phone", async () => {
  const { page, row, search } = await open(awkward, PHONE);
  assert.ok(await isInView(page.locator("#open li").first()));
  await page.getByText("More warnings").click();
  assert.match(await page.locator("#warnings").innerText(), /and 10 more doubts/);
  assert.ok((await row(LONG_ID(9)).locator(".body").boundingBox()).width >= 260);
  assert.match(await row(LONG_ID(9)).innerText(), new RegExp(`under ${LONG_ID(8)}`));
  const height = async () => (await row("essay").boundingBox()).height;
  assert.ok((await height()) < 150);
  await search("aardvark");
  assert.ok((await height()) > 1000);
  await search("");
  assert.ok((await height()) < 150);
});

test("text stays text, and nothing is loaded", async () => {
  const { page, faults } = await open(tricky);
  const text = await page.locator("body").innerText();
  for (const words of [...TRICKY, "<script>alert(2)</script>", "j (javascript:alert(3))"]) assert.ok(text.includes(words), words);
  assert.match(await page.locator("header").innerText(), /cannot tell[^]*<b>oepn<\/b>/);
  assert.equal(await page.locator('img, a[href^="javascript"]').count(), 0);
  assert.deepEqual(faults, []);
});

test("it reads without its script", async () => {
  const { page, shown, track } = await open(sample, { ...DESKTOP, javaScriptEnabled: false });
  assert.equal(await shown(), "docs links zh export perf trace audit port");
  assert.equal(await page.getByRole("searchbox").count(), 0);
  assert.ok((await track("export").locator(".bar").first().boundingBox()).width > 100);
});

test("it copes with 1,000 rows", async () => {
  const { page, shown, search } = await open(large, PHONE);
  assert.equal(await page.locator("#tree > li").count(), 1000);
  await search("job-997");
  assert.equal(await shown(), "job-990 job-995 job-996 job-997");
});
