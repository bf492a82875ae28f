// Fields and line items.

import { button, h, select } from "./dom.js";
import { choice, viewOf, windowed } from "./grids.js";
import { choose, settings, state } from "./state.js";
import { correct } from "./work.js";

function meaning(span) {
  if (span.ambiguous) return h("small", {}, "no sure value");
  return span.value && span.value !== span.text && h("small", {}, span.value);
}

export function fieldsPanel(document, wanted) {
  const chosen = new Set(document.fields);
  const others = document.pairs.map((_, index) => index).filter((index) => !chosen.has(index));
  const row = (pair, name) => {
    const span = document.pairs[pair];
    return h(
      "tr",
      {},
      h("th", { scope: "row", onclick: () => choose({ pair }) }, name(span)),
      choice("td", { pair }, span, {}, meaning(span)),
    );
  };
  const list = (name, indices, nameOf) =>
    windowed(
      viewOf(name),
      indices.length,
      indices.indexOf(wanted?.pair),
      (at) => document.pairs[indices[at]].page,
      (start, end) =>
        h(
          "table.pairs",
          {},
          h(
            "tbody",
            {},
            indices.slice(start, end).map((pair) => row(pair, nameOf)),
          ),
        ),
    );
  const keyAndLabel = (span) => [span.key, span.label && h("small", {}, `also read as ${span.label}`)];
  const types = [...(document.type ? [] : [""]), ...settings.types].map((type) => [type, type]);
  const retype = (type) => correct({ kind: "type", document_type: type });
  return [
    h("label.type", {}, h("code", {}, "document_type"), select(types, document.type ?? "", retype, "Document type")),
    chosen.size
      ? list("fields", document.fields, (span) => h("code", {}, span.label))
      : h("p.empty", {}, "No fields were found."),
    button("+ Add a field", () => choose({ adding: true }), {
      classes: ["add"],
      disabled: state.current.state !== "done",
    }),
    others.length > 0 && [h("h3", {}, "Other pairs"), list("pairs", others, keyAndLabel)],
  ];
}

export function itemsPanel({ items, itemLabels }, wanted) {
  if (!items.length) return h("p.empty", {}, "No line items were found. Labelling a table's columns makes some.");
  const isFigure = itemLabels.map((label) =>
    items.some((parts) => parts.some((part) => part.label === label && part.value)),
  );
  const classes = (col) => [isFigure[col] && "figure", itemLabels[col] === "description" && "prose"];
  const row = (item) =>
    h(
      "tr",
      {},
      h("th.number", { scope: "row" }, `${item + 1}`),
      itemLabels.map((label, col) =>
        choice(
          "td",
          { item, label },
          items[item].find((part) => part.label === label),
          { classes: classes(col) },
        ),
      ),
    );
  const head = () =>
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        h("td"),
        itemLabels.map((label, col) => h("th", { scope: "col", classes: classes(col) }, h("code", {}, label))),
      ),
    );
  return windowed(
    viewOf("items"),
    items.length,
    wanted?.item,
    (item) => items[item][0].page,
    (start, end) =>
      h(
        "table.grid",
        {},
        head(),
        h(
          "tbody",
          {},
          Array.from({ length: end - start }, (_, at) => row(start + at)),
        ),
      ),
  );
}
