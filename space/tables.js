// Tables, with their merged headers, row trees and column labels.

import { h } from "./dom.js";
import { choice, viewOf, windowed } from "./grids.js";
import { cellTarget, choose, state } from "./state.js";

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
    h(
      "tr",
      { classes: [role] },
      table.labels.map((_, col) => drawCell(start + at, col)),
    ),
  );
}

function drawTable(table, number, wanted) {
  const { headerRows, roles, labels } = table;
  const labelRow = () =>
    h(
      "tr.labels",
      {},
      labels.map((label, col) =>
        choice(
          "td",
          { table: number, col },
          undefined,
          { classes: [table.figures[col] && "figure"], "aria-label": `Label of column ${col + 1}` },
          h("code", { classes: [!label && "none"] }, label ?? "+ label"),
        ),
      ),
    );
  const wantedRow = wanted?.table === number ? wanted.row - headerRows : -1;
  const pageOf = (row) => gridOf(table)[headerRows + row]?.find(Boolean)?.page;
  return h(
    "article",
    {},
    h("h3", {}, table.title ?? `Table ${number + 1}`),
    h(
      "p.about",
      {},
      [table.place, table.units].filter(Boolean).join(" · "),
      table.unsure && h("span.doubt", {}, ` · Check its rows and columns (confidence ${table.confidence.toFixed(2)})`),
    ),
    windowed(viewOf(number), roles.length - headerRows, wantedRow, pageOf, (start, end) =>
      h(
        "table.grid",
        {},
        h("thead", {}, labelRow(), drawRows(table, number, 0, headerRows)),
        h("tbody", {}, drawRows(table, number, headerRows + start, headerRows + end)),
      ),
    ),
  );
}

const MOST_TABLES = 12; // at once; of more, those on the page are drawn

export function tablesPanel({ tables }, wanted) {
  if (!tables.length) return h("p.empty", {}, "No tables were found.");
  if (tables.length <= MOST_TABLES) return tables.map((table, number) => drawTable(table, number, wanted));
  const { page } = state.current;
  const isShown = (table, number) => number === wanted?.table || table.regions.some((region) => region.page === page);
  const goTo = (event) => choose(cellTarget(Number(event.target.value), tables[event.target.value].cells[0]));
  return [
    h(
      "p.about",
      {},
      `These are the tables of page ${page}. `,
      h(
        "select",
        { "aria-label": "Go to a table", onchange: goTo },
        h("option", { selected: true, disabled: true }, `Go to one of ${tables.length}…`),
        tables.map((table, value) => h("option", { value }, [table.place, table.title].filter(Boolean).join(": "))),
      ),
    ),
    tables.map((table, number) => isShown(table, number) && drawTable(table, number, wanted)),
  ];
}
