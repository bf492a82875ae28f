// The page, with what was found drawn on it.

import { button, fill, h, reveal, select } from "./dom.js";
import { box, currentPage, drawResult, drawTags, legend, marks, turned, uprightSize } from "./marks.js";
import { ask, fetchBlob } from "./server.js";
import { announce, on, shown, spanOf, state, turnTo } from "./state.js";
import { report } from "./work.js";

const VIEWS = [
  ["result", "Result"],
  ["label", "Label tags"],
  ["column", "Column tags"],
  ["row", "Row tags"],
  ["plain", "Page only"],
];
const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3, 4];
const KEPT_PICTURES = 6;
const LEGIBLE_WIDTH = 420; // pixels

let view = "result";
let zoom = ZOOMS.indexOf(1);
let turn = 0; // counts the drawings, so that a slow answer cannot land on another page

const picture = h("img", { alt: "The page", draggable: false });
const focus = h(".focus");
const paper = h(".paper", {}, picture, marks, focus);
const trouble = h("p.error");
const scroller = h(".scroller", {}, trouble, paper);
const pager = h(".pager");

const isNarrow = () => scroller.clientWidth < LEGIBLE_WIDTH;

function setZoom(step) {
  zoom = Math.min(Math.max(zoom + step, 0), ZOOMS.length - 1);
  paper.style.width = `${100 * ZOOMS[zoom]}%`;
  drawFocus();
}

export const sheetPane = h(
  "section.sheet",
  { "aria-label": "Page" },
  h(
    ".bar",
    {},
    pager,
    select(VIEWS, view, (chosen) => ((view = chosen), drawMarks()), "View"),
    h(
      ".zoom",
      {},
      button("−", () => setZoom(-1), { "aria-label": "Zoom out" }),
      button("+", () => setZoom(1), { "aria-label": "Zoom in" }),
    ),
  ),
  scroller,
  legend,
);

async function drawMarks() {
  const [entry, own] = [state.current, ++turn];
  fill(marks);
  fill(legend);
  if (view === "result") drawResult();
  else if (view !== "plain") {
    const words = await ask(`documents/${entry.id}/pages/${entry.page}/tags/${view}`).catch((error) =>
      report(error, entry),
    );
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
  if (!pictured.startsWith(entry.id) && isNarrow()) setZoom(ZOOMS.indexOf(1) - zoom);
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
    if (wanted !== pictured) return;
    pictured = "";
    report(error, entry);
  }
}

function drawPage() {
  if (!shown()) return void turn++;
  const [pages, page] = [shown().pages, currentPage()];
  const index = pages.indexOf(page);
  const step = (by, text, label) =>
    button(text, () => turnTo(pages[index + by].page), { "aria-label": label, disabled: !pages[index + by] });
  const names = pages.map((own) => [`${own.page}`, `Page ${own.page}${own.error ? " (not read)" : ""}`]);
  fill(
    pager,
    step(-1, "‹", "Previous page"),
    select(names, `${page.page}`, (number) => turnTo(Number(number)), "Page"),
    state.current.state === "done" && h("span.wide-only", {}, `of ${pages.at(-1).page}`),
    step(1, "›", "Next page"),
  );
  fill(trouble, page.error && `Page ${page.page}: ${page.error}.`);
  paper.hidden = !page.source;
  paper.style.aspectRatio = uprightSize(page).join(" / ");
  if (page.source) drawPicture(state.current, page);
  drawMarks();
  drawFocus();
}

function drawFocus() {
  paper.classList.toggle("picking", state.isPicking);
  const { target, current } = state;
  const isColumn = target && "col" in target && !("row" in target);
  const spans = isColumn
    ? shown().tables[target.table].cells.filter((cell) => cell.col === target.col && !cell.colSpan)
    : [spanOf(target)];
  fill(
    focus,
    spans.filter((span) => span?.page === current?.page && span).map((span) => box(".chosen", span.bbox)),
  );
  if (focus.firstChild) reveal(focus.firstChild, scroller, 20);
}

paper.onpointerdown = (down) => {
  if (!state.isPicking) return;
  const { direction, page } = currentPage();
  const [width, height] = uprightSize(currentPage());
  const at = (event, frame = paper.getBoundingClientRect()) => [
    ((event.clientX - frame.left) * width) / frame.width,
    ((event.clientY - frame.top) * height) / frame.height,
  ];
  const [x, y] = at(down);
  const area = (event, [u, v] = at(event)) =>
    turned([Math.min(x, u), Math.min(y, v), Math.max(x, u), Math.max(y, v)], [width, height], direction);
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
on("target", () => (state.target && isNarrow() && ZOOMS[zoom] === 1 ? setZoom(2) : drawFocus()));
