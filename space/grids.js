// Fields, line items and tables as HTML tables whose cells can be chosen. Each panel draws the rows around `wanted`.

import { button, fill, h, select } from "./dom.js";
import { cellTarget, choose, flagsOf, keyOf, remarksOn, settings, state } from "./state.js";
import { correct } from "./work.js";

const WINDOW = 100; // rows drawn at once; a joined table may have thousands

function choice(selector, target, span, properties = {}, ...more) {
  const classes = [...(span ? flagsOf(span) : []), ...(properties.classes ?? [])];
  const title = span && (remarksOn(span).join(" ") || null);
  return h(selector, { ...properties, classes, title, tabIndex: -1, "data-target": keyOf(target) }, span?.text, more);
}

// `view.start` is the first row that is drawn. `pageOf` gives a row's page.
function windowed(view, total, wanted, pageOf, draw) {
  const element = h(".windowed");
  const startOf = (row) => WINDOW * Math.floor(Math.max(Math.min(row, total - 1), 0) / WINDOW);
  function show(row) {
    const start = (view.start = startOf(row));
    const end = Math.min(start + WINDOW, total);
    const step = (text, label, to) => button(text, () => show(to), { "aria-label": label, disabled: startOf(to) === start });
    const [first, last] = [pageOf(start), pageOf(end - 1)];
    const steps = () => total > WINDOW && h(".steps", {},
      step("«", "First rows", 0),
      step("‹", "Earlier rows", start - WINDOW),
      h("span", {}, `Rows ${(start + 1).toLocaleString("en")}–${end.toLocaleString("en")} of ${total.toLocaleString("en")}`,
        first && last && `, pages ${first}–${last}`),
      step("›", "Later rows", end),
      step("»", "Last rows", total));
    const wasBelow = element.lastChild?.contains(document.activeElement);
    fill(element, steps(), draw(start, end), steps());
    element.querySelector("[data-target]")?.setAttribute("tabindex", 0);
    if (wasBelow) element.closest(".panel").scrollTop = element.offsetTop - 60;
  }
  show(wanted >= 0 ? wanted : (view.start ?? 0));
  return element;
}

// What the user has scrolled to outlasts a correction, which brings a new Document.
const viewOf = (name) => ((state.current.views ??= {})[name] ??= {});

function meaning(span) {
  if (span.ambiguous) return h("small", {}, "no sure value");
  return span.value && span.value !== span.text && h("small", {}, span.value);
}

export function fieldsPanel(document, wanted) {
  const chosen = new Set(document.fields);
  const others = document.pairs.map((_, index) => index).filter((index) => !chosen.has(index));
  const row = (pair, name) => {
    const span = document.pairs[pair];
    return h("tr", {}, h("th", { scope: "row", onclick: () => choose({ pair }) }, name(span)), choice("td", { pair }, span, {}, meaning(span)));
  };
  const list = (name, indices, nameOf) =>
    windowed(viewOf(name), indices.length, indices.indexOf(wanted?.pair), (at) => document.pairs[indices[at]].page,
      (start, end) => h("table.pairs", {}, h("tbody", {}, indices.slice(start, end).map((pair) => row(pair, nameOf)))));
  const keyAndLabel = (span) => [span.key, span.label && h("small", {}, `also read as ${span.label}`)];
  const types = [...(document.type ? [] : [""]), ...settings.types].map((type) => [type, type]);
  const retype = (type) => correct({ kind: "type", document_type: type });
  return [
    h("label.type", {}, h("code", {}, "document_type"), select(types, document.type ?? "", retype, "Document type")),
    chosen.size ? list("fields", document.fields, (span) => h("code", {}, span.label)) : h("p.empty", {}, "No fields were found."),
    button("+ Add a field", () => choose({ adding: true }), { classes: ["add"], disabled: state.current.state !== "done" }),
    others.length > 0 && [h("h3", {}, "Other pairs"), list("pairs", others, keyAndLabel)],
  ];
}

export function itemsPanel({ items, itemLabels }, wanted) {
  if (!items.length) return h("p.empty", {}, "No line items were found. Labelling a table's columns makes some.");
  const isFigure = itemLabels.map((label) => items.some((parts) => parts.some((part) => part.label === label && part.value)));
  const classes = (col) => [isFigure[col] && "figure", itemLabels[col] === "description" && "prose"];
  const row = (item) => h("tr", {},
    h("th.number", { scope: "row" }, `${item + 1}`),
    itemLabels.map((label, col) => choice("td", { item, label }, items[item].find((part) => part.label === label), { classes: classes(col) })));
  const head = () => h("thead", {}, h("tr", {}, h("td"), itemLabels.map((label, col) => h("th", { scope: "col", classes: classes(col) }, h("code", {}, label)))));
  return windowed(viewOf("items"), items.length, wanted?.item, (item) => items[item][0].page, (start, end) =>
    h("table.grid", {}, head(), h("tbody", {}, Array.from({ length: end - start }, (_, at) => row(start + at)))));
}

// For each row, the cell that covers each column.
function gridOf(table) {
  if (!table.grid) {
    table.grid = table.roles.map(() => []);
    for (const cell of table.cells) {
      for (let row = cell.row; row < cell.row + (cell.rowSpan ?? 1); row++) {
        for (let col = cell.col; col < cell.col + (cell.colSpan ?? 1); col++) table.grid[row][col] = cell;
      }
    }
  }
  return table.grid;
}

// A cell that spans rows is cut to those that are drawn.
function drawRows(table, number, start, end) {
  const grid = gridOf(table);
  const drawCell = (row, col) => {
    const cell = grid[row][col];
    if (!cell) return choice("td", { table: number, row, col });
    if (col !== cell.col || row !== Math.max(cell.row, start)) return null;
    const scope = { column_header: "col", row_header: "row" }[cell.kind];
    const isFigure = table.figures[col] && !cell.colSpan && cell.kind !== "row_header";
    return choice(scope ? "th" : "td", cellTarget(number, cell), cell, {
      scope,
      colSpan: cell.colSpan,
      rowSpan: Math.min(cell.row + (cell.rowSpan ?? 1), end) - row,
      classes: [cell.kind, isFigure && "figure", cell.text.length > 24 && "prose"],
      style: cell.indent && { "--indent": cell.indent },
    });
  };
  return table.roles.slice(start, end).map((role, at) =>
    h("tr", { classes: [role] }, table.labels.map((_, col) => drawCell(start + at, col))));
}

function drawTable(table, number, wanted) {
  const { headerRows, roles, labels } = table;
  const labelRow = () => h("tr.labels", {}, labels.map((label, col) =>
    choice("td", { table: number, col }, undefined, { classes: [table.figures[col] && "figure"], "aria-label": `Label of column ${col + 1}` },
      h("code", { classes: [!label && "none"] }, label ?? "+ label"))));
  const wantedRow = wanted?.table === number ? wanted.row - headerRows : -1;
  const pageOf = (row) => gridOf(table)[headerRows + row]?.find(Boolean)?.page;
  return h("article", {},
    h("h3", {}, table.title ?? `Table ${number + 1}`),
    h("p.about", {}, [table.place, table.units].filter(Boolean).join(" · ")),
    windowed(viewOf(number), roles.length - headerRows, wantedRow, pageOf, (start, end) =>
      h("table.grid", {},
        h("thead", {}, labelRow(), drawRows(table, number, 0, headerRows)),
        h("tbody", {}, drawRows(table, number, headerRows + start, headerRows + end)))));
}

const MOST_TABLES = 12; // at once; of more, those on the page are drawn

export function tablesPanel({ tables }, wanted) {
  if (!tables.length) return h("p.empty", {}, "No tables were found.");
  if (tables.length <= MOST_TABLES) return tables.map((table, number) => drawTable(table, number, wanted));
  const { page } = state.current;
  const isShown = (table, number) => number === wanted?.table || table.regions.some((region) => region.page === page);
  const goTo = (event) => choose(cellTarget(Number(event.target.value), tables[event.target.value].cells[0]));
  return [
    h("p.about", {}, `These are the tables of page ${page}. `,
      h("select", { "aria-label": "Go to a table", onchange: goTo },
        h("option", { selected: true, disabled: true }, `Go to one of ${tables.length}…`),
        tables.map((table, value) => h("option", { value }, [table.place, table.title].filter(Boolean).join(": "))))),
    tables.map((table, number) => isShown(table, number) && drawTable(table, number, wanted)),
  ];
}
