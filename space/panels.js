// The checks, the JSON, and the code that gives the same result.

import { button, fill, h } from "./dom.js";
import { fetchExport } from "./server.js";
import { cellTarget, choose, state, tell } from "./state.js";
import { report } from "./work.js";

const MOST_FAILURES = 200;
const MOST_CHARACTERS = 200_000; // of JSON on screen

function firstFigure(document, check) {
  const [table, cell] = check.cells[0] ?? [];
  if (table !== undefined) return cellTarget(table, document.tables[table].cells[cell]);
  const pair = document.fields.find((index) => check.fields.includes(document.pairs[index].label));
  if (pair !== undefined) return { pair };
  return check.items.length ? { item: check.items[0], label: document.items[check.items[0]][0].label } : null;
}

export function checksPanel(document) {
  if (state.current.state !== "done") return h("p.empty", {}, "The checks run when all pages have been read.");
  const failed = document.checks.filter((check) => !check.passed);
  const entry = (check, target = !check.passed && firstFigure(document, check)) =>
    h(
      "li",
      { classes: [check.passed ? "passed" : "failed"] },
      h("strong", {}, `${check.passed ? "Passed" : "Failed"}: ${check.rule}`),
      h("span", {}, check.message),
      check.where && h("small", {}, check.where),
      target && button("Show", () => choose(target)),
    );
  return [
    h(
      "ul.checks",
      {},
      document.pages
        .filter((page) => page.error)
        .map((page) =>
          h("li.failed", {}, h("strong", {}, `Page ${page.page} was not read`), h("span", {}, page.error)),
        ),
      failed.slice(0, MOST_FAILURES).map((check) => entry(check)),
      document.checks.filter((check) => check.passed).map((check) => entry(check)),
    ),
    failed.length > MOST_FAILURES &&
      h("p.about", {}, `The workbook lists ${failed.length - MOST_FAILURES} more failures.`),
    h(
      "p.about",
      {},
      document.checks.length
        ? "A check confirms arithmetic only. Dates, names and codes need your eye."
        : "No check applies to this document, so none of its figures is confirmed.",
    ),
  ];
}

function listing(text, shownText = text) {
  const copy = () => navigator.clipboard.writeText(text).then(() => tell(["Copied."]), report);
  return h(".listing", {}, navigator.clipboard && button("Copy", copy), h("pre", {}, shownText));
}

export function jsonPanel() {
  const entry = state.current;
  if (entry.state !== "done") return h("p.empty", {}, "The JSON comes when all pages have been read.");
  const element = h("div", {}, h("p.empty", {}, "Loading…"));
  fetchExport("json", [entry.id]).then(
    async ({ blob }) => {
      const spread = JSON.stringify(JSON.parse(await blob.text()), null, 2);
      // A line break is never inside a string, so this only finds lists of numbers.
      const text = spread.replace(/\[\n[-\d.,\se]+\]/g, (list) => list.replace(/\s+/g, "").replaceAll(",", ", "));
      fill(
        element,
        text.length > MOST_CHARACTERS && h("p.about", {}, "This is its start. Copy or download it for the whole."),
        listing(text, text.slice(0, MOST_CHARACTERS)),
      );
    },
    (error) => report(error, entry),
  );
  return element;
}

export function apiPanel() {
  const { name, options, sent } = state.current;
  const given = [
    options.pages && `pages=${JSON.stringify(options.pages)}`,
    options.join === false && "join=False",
    sent?.password && 'password="..."',
  ]
    .filter(Boolean)
    .map((option) => `, ${option}`)
    .join("");
  const [file, address] = [name, new URL(".", location.href).href].map((text) => JSON.stringify(text));
  return [
    h("h3", {}, "Through this server"),
    h("p.about", {}, "After pip install gradio_client. For a private Space, give Client your token too."),
    listing(`from gradio_client import Client, handle_file

client = Client(${address}, analytics_enabled=False)
result = client.predict(handle_file(${file})${given}, api_name="/extract")`),
    h("h3", {}, "On your own machine"),
    h("p.about", {}, "With the package installed, the file goes nowhere."),
    listing(`import spatial_modernbert

result = spatial_modernbert.extract(${file}${given}).to_dict()`),
    h("p.about", {}, "With the same model, both give what the JSON tab shows before any correction."),
  ];
}
