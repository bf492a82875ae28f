// The page, with what was found drawn on it.

import { button, fill, h, reveal, select } from "./dom.js";
import { ask, fetchBlob } from "./server.js";
import { announce, choose, everySpan, flagsOf, on, shown, spanOf, state, turnTo } from "./state.js";
import { report } from "./work.js";

const VIEWS = [
  ["result", "Result"],
  ["label", "Label tags"],
  ["column", "Column tags"],
  ["row", "Row tags"],
  ["plain", "Page only"],
];
const KINDS = {
  failed: "failed check",
  unsure: "unsure",
  field: "field",
  pair: "other pair",
  column_header: "column header",
  row_header: "row header",
  content: "cell",
  caption: "caption",
};
const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3, 4];
const KEPT_PICTURES = 6;
const LEGIBLE_WIDTH = 420; // pixels

let view = "result";
let zoom = ZOOMS.indexOf(1);
let turn = 0; // counts the drawings, so that a slow answer cannot land on another page

const picture = h("img", { alt: "The page", draggable: false });
const marks = h(".marks");
const focus = h(".focus");
const paper = h(".paper", {}, picture, marks, focus);
const trouble = h("p.error");
const scroller = h(".scroller", {}, trouble, paper);
const pager = h(".pager");
const legend = h(".legend");

function setZoom(step) {
  zoom = Math.min(Math.max(zoom + step, 0), ZOOMS.length - 1);
  paper.style.width = `${100 * ZOOMS[zoom]}%`;
  drawFocus();
}

export const sheetPane = h("section.sheet", { "aria-label": "Page" },
  h(".bar", {},
    pager,
    select(VIEWS, view, (chosen) => ((view = chosen), drawMarks()), "View"),
    h(".zoom", {}, button("−", () => setZoom(-1), { "aria-label": "Zoom out" }), button("+", () => setZoom(1), { "aria-label": "Zoom in" }))),
  scroller,
  legend);

const currentPage = () => shown().pages.find(({ page }) => page === state.current.page);

function box(selector, [x0, y0, x1, y1], properties = {}, ...children) {
  const { width, height } = currentPage();
  const share = (length, whole) => `${(100 * length) / whole}%`;
  const place = { left: share(x0, width), top: share(y0, height), width: share(x1 - x0, width), height: share(y1 - y0, height) };
  return h(selector, { ...properties, style: { ...place, ...properties.style } }, children);
}

const key = (name, properties) => h("span.key", properties, name);

function drawResult() {
  const [document, page, kinds] = [shown(), state.current.page, new Set()];
  const fields = new Set(document.fields);
  const frames = document.tables.flatMap((table, index) =>
    table.regions.filter((region) => region.page === page).map((region) =>
      box(".frame", region.bbox, {}, h("span", {}, `${index + 1}`))));
  // The last lies on top and takes the click: a field before its cell, and a total before its currency sign.
  const rank = ({ span, target }) => ("pair" in target ? (span.label === "currency" ? 1 : 2) : "item" in target ? -1 : 0);
  const spans = everySpan(document).filter(({ span }) => span.page === page).sort((one, other) => rank(one) - rank(other));
  const boxes = spans.map(({ span, target }) => {
    const kind = span.kind ?? ("item" in target ? "part" : fields.has(target.pair) ? "field" : "pair");
    [kind, ...flagsOf(span)].forEach((name) => kinds.add(name));
    const title = [span.label, span.text].filter(Boolean).join(": ");
    return box(".mark", span.bbox, { classes: [kind, ...flagsOf(span)], title, onclick: () => choose(target) });
  });
  fill(marks, frames, boxes);
  fill(legend, Object.entries(KINDS).filter(([kind]) => kinds.has(kind)).map(([kind, name]) => key(name, { classes: [kind] })));
}

function drawTags(words) {
  const tagged = words.filter(({ tag }) => tag !== "O");
  const classOf = (tag) => tag.slice(tag.indexOf("-") + 1);
  const classes = [...new Set(tagged.map(({ tag }) => classOf(tag)))].sort((one, other) => one.localeCompare(other, "en", { numeric: true }));
  const tint = (name) => ({ "--tint": `hsl(${(210 + 137.5 * classes.indexOf(name)) % 360} 75% 42%)` });
  fill(marks, tagged.map(({ text, bbox, tag, chance }) =>
    box(".mark.tag", bbox, {
      classes: [`step-${tag.split("-")[0]}`],
      style: tint(classOf(tag)),
      title: `${text}: ${tag} (${chance.toFixed(2)})`,
    })));
  const hint = tagged.length ? "Raw tags, before decoding and corrections. A bar marks B, a dashed line IB." : "No word here has such a tag.";
  fill(legend, classes.map((name) => key(name, { style: tint(name) })), h("span.hint", {}, hint));
}

async function drawMarks() {
  const [entry, own] = [state.current, ++turn];
  fill(marks);
  fill(legend);
  if (view === "result") drawResult();
  else if (view !== "plain") {
    const words = await ask(`documents/${entry.id}/pages/${entry.page}/tags/${view}`).catch((error) => report(error, entry));
    if (words && own === turn) drawTags(words);
  }
}

function pictureOf(entry, page) {
  const { pictures } = entry;
  const blob = pictures.get(page) ?? fetchBlob(`documents/${entry.id}/pages/${page}`);
  blob.catch(() => pictures.delete(page));
  pictures.delete(page);
  pictures.set(page, blob);
  if (pictures.size > KEPT_PICTURES) pictures.delete(pictures.keys().next().value);
  return blob;
}

let pictured = "";

async function drawPicture(entry, page) {
  const wanted = `${entry.id} ${page.page}`;
  if (wanted === pictured) return;
  pictured = wanted;
  URL.revokeObjectURL(picture.src);
  picture.removeAttribute("src");
  scroller.scrollTop = 0;
  try {
    const blob = await pictureOf(entry, page.page);
    if (wanted !== pictured) return;
    picture.src = URL.createObjectURL(blob);
    const next = entry.document?.pages.find((own) => own.page > page.page && own.source);
    if (next) pictureOf(entry, next.page);
  } catch (error) {
    pictured = "";
    report(error, entry);
  }
}

function drawPage() {
  if (!shown()) return void turn++;
  const [pages, page] = [shown().pages, currentPage()];
  const index = pages.indexOf(page);
  const step = (by, text, label) => button(text, () => turnTo(pages[index + by].page), { "aria-label": label, disabled: !pages[index + by] });
  const names = pages.map((own) => [`${own.page}`, `Page ${own.page}${own.error ? " (not read)" : ""}`]);
  fill(pager,
    step(-1, "‹", "Previous page"),
    select(names, `${page.page}`, (number) => turnTo(Number(number)), "Page"),
    h("span.wide-only", {}, `of ${pages.at(-1).page}`),
    step(1, "›", "Next page"));
  fill(trouble, page.error && `Page ${page.page}: ${page.error}.`);
  paper.hidden = !page.source;
  paper.style.aspectRatio = `${page.width} / ${page.height}`;
  if (page.source) drawPicture(state.current, page);
  drawMarks();
  drawFocus();
}

function drawFocus() {
  paper.classList.toggle("picking", state.isPicking);
  const { target, current } = state;
  const isColumn = target && "col" in target && !("row" in target);
  const spans = isColumn ? shown().tables[target.table].cells.filter((cell) => cell.col === target.col && !cell.colSpan) : [spanOf(target)];
  fill(focus, spans.filter((span) => span?.page === current?.page && span).map((span) => box(".chosen", span.bbox)));
  if (focus.firstChild) reveal(focus.firstChild, scroller, 20);
}

paper.onpointerdown = (down) => {
  if (!state.isPicking) return;
  const { width, height, page } = currentPage();
  const at = (event, frame = paper.getBoundingClientRect()) =>
    [((event.clientX - frame.left) * width) / frame.width, ((event.clientY - frame.top) * height) / frame.height];
  const [x, y] = at(down);
  const area = (event, [u, v] = at(event)) => [Math.min(x, u), Math.min(y, v), Math.max(x, u), Math.max(y, v)];
  paper.setPointerCapture(down.pointerId);
  paper.onpointermove = (event) => fill(focus, box(".chosen", area(event)));
  paper.onpointerup = paper.onpointercancel = (event) => {
    paper.onpointermove = paper.onpointerup = paper.onpointercancel = null;
    if (event.type === "pointerup") announce("picked", { page, bbox: area(event) });
  };
};

on("document", drawPage);
on("page", drawPage);
// On a phone, a whole page's print is too small to compare with the result.
on("target", () => (state.target && paper.clientWidth < LEGIBLE_WIDTH && ZOOMS[zoom] === 1 ? setZoom(2) : drawFocus()));
