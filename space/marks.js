// The boxes on the page, and their legend: the result, or the model's raw tags.

import { fill, h } from "./dom.js";
import { choose, everySpan, flagsOf, shown, state } from "./state.js";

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

export const marks = h(".marks");
export const legend = h(".legend");

export const currentPage = () => shown().pages.find(({ page }) => page === state.current.page);

// A page that lies on its side or its head is shown upright. Boxes come and go as the file has them.
export function uprightSize({ width, height, direction }) {
  return direction % 2 ? [height, width] : [width, height];
}

export function turned([x0, y0, x1, y1], [width, height], quarters) {
  return quarters ? turned([height - y1, x0, height - y0, x1], [height, width], quarters - 1) : [x0, y0, x1, y1];
}

export function box(selector, bbox, properties = {}, ...children) {
  if (!bbox.some(Boolean)) return null; // a value that was typed, and is on no page
  const page = currentPage();
  const [x0, y0, x1, y1] = turned(bbox, [page.width, page.height], (4 - page.direction) % 4);
  const [width, height] = uprightSize(page);
  const share = (length, whole) => `${(100 * length) / whole}%`;
  const place = {
    left: share(x0, width),
    top: share(y0, height),
    width: share(x1 - x0, width),
    height: share(y1 - y0, height),
  };
  return h(selector, { ...properties, style: { ...place, ...properties.style } }, children);
}

const key = (name, properties) => h("span.key", properties, name);

export function drawResult() {
  const [document, page, kinds] = [shown(), state.current.page, new Set()];
  const fields = new Set(document.fields);
  const frames = document.tables.flatMap((table, index) =>
    table.regions
      .filter((region) => region.page === page)
      .map((region) => box(".frame", region.bbox, {}, h("span", {}, `${index + 1}`))),
  );
  // The last lies on top and takes the click: a field before its cell, and a total before its currency sign.
  const rank = ({ span, target }) =>
    "pair" in target ? (span.label === "currency" ? 1 : 2) : "item" in target ? -1 : 0;
  const spans = everySpan(document)
    .filter(({ span }) => span.page === page)
    .sort((one, other) => rank(one) - rank(other));
  const boxes = spans.map(({ span, target }) => {
    const kind = span.kind ?? ("item" in target ? "part" : fields.has(target.pair) ? "field" : "pair");
    [kind, ...flagsOf(span)].forEach((name) => kinds.add(name));
    const title = [span.label, span.text].filter(Boolean).join(": ");
    return box(".mark", span.bbox, { classes: [kind, ...flagsOf(span)], title, onclick: () => choose(target) });
  });
  // Such as a header that a joined table repeats on this page.
  const repeats = document.tables
    .flatMap((table) => table.regions.filter((region) => region.page === page))
    .flatMap((region) => region.merged)
    .map(({ bbox, kind }) => box(".mark", bbox, { classes: [kind], title: "Merged into an earlier row" }));
  fill(marks, frames, repeats, boxes);
  fill(
    legend,
    Object.entries(KINDS)
      .filter(([kind]) => kinds.has(kind))
      .map(([kind, name]) => key(name, { classes: [kind] })),
  );
}

export function drawTags(words) {
  const tagged = words.filter(({ tag }) => tag !== "O");
  const classOf = (tag) => tag.slice(tag.indexOf("-") + 1);
  const classes = [...new Set(tagged.map(({ tag }) => classOf(tag)))].sort((one, other) =>
    one.localeCompare(other, "en", { numeric: true }),
  );
  const tint = (name) => ({ "--tint": `hsl(${(210 + 137.5 * classes.indexOf(name)) % 360} 75% 42%)` });
  fill(
    marks,
    tagged.map(({ text, bbox, tag, chance }) =>
      box(".mark.tag", bbox, {
        classes: [`step-${tag.split("-")[0]}`],
        style: tint(classOf(tag)),
        "data-class": classOf(tag),
        title: `${text}: ${tag} (${chance.toFixed(2)})`,
      }),
    ),
  );
  // Twenty labels have more colours than an eye tells apart.
  const single = (name) =>
    [...marks.children].forEach((mark) => (mark.hidden = Boolean(name) && mark.dataset.class !== name));
  const hint = tagged.length
    ? "Raw tags. A bar marks B and a dashed line IB. Point at a name to see it alone."
    : "No word here has such a tag.";
  fill(
    legend,
    classes.map((name) =>
      key(name, { style: tint(name), onpointerenter: () => single(name), onpointerleave: () => single() }),
    ),
    h("span.hint", {}, hint),
  );
}
