// Runs in the loaded page. `survey` describes its tables and blocks; `show` then leaves one stretch of blocks to print.
() => {
  const CONTAINER_LENGTH = 3000; // characters, above which an element is cut into its children
  const tables = [...document.querySelectorAll("table")];
  const cellNumbers = new Map([...document.querySelectorAll("td, th")].map((cell, number) => [cell, number]));
  const range = document.createRange();
  const blocks = [];

  const rgba = colour => {
    const [red, green, blue, alpha = 1] = colour.startsWith("rgb") ? colour.match(/[\d.]+/g).map(Number) : [0, 0, 0];
    return [red, green, blue, alpha];
  };
  const shows = colour => rgba(colour)[3] > 0 && Math.min(...rgba(colour).slice(0, 3)) < 252;
  const hasBorder = (style, side) => parseFloat(style[`border${side}Width`]) > 0 && shows(style[`border${side}Color`]);

  function ink(cell) {
    const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
    let box = null, style = null, longest = 0;
    for (let node; (node = walker.nextNode()); ) {
      const start = node.data.search(/\S/), end = node.data.trimEnd().length;
      if (start < 0) continue;
      range.setStart(node, start);
      range.setEnd(node, end);
      const { left, top, right, bottom, width } = range.getBoundingClientRect();
      if (!width) continue;
      box ??= [left, top, right, bottom];
      box = [Math.min(box[0], left), Math.min(box[1], top), Math.max(box[2], right), Math.max(box[3], bottom)];
      if (end - start > longest) [longest, style] = [end - start, getComputedStyle(node.parentElement)];
    }
    return { box, style };
  }

  function describeTable(table) {
    const cells = [], rules = [], takenUntil = [];
    const rows = [...table.rows].filter(row => row.getClientRects().length);
    rows.forEach((line, row) => {
      const lineStyle = getComputedStyle(line);
      let col = 0;
      for (const cell of line.cells) {
        const own = getComputedStyle(cell);
        if (own.display === "none") continue;
        while (takenUntil[col] > row) col++;
        let rowEnd = row + 1;
        while (rowEnd < row + (cell.rowSpan || Infinity) && rows[rowEnd]?.parentNode === line.parentNode) rowEnd++;
        const colEnd = col + cell.colSpan;
        for (let taken = col; taken < colEnd; taken++) takenUntil[taken] = rowEnd;
        const styles = [own, lineStyle, ...[...cell.querySelectorAll("div, p, hr")].map(part => getComputedStyle(part))];
        const { box, style } = /\S/.test(cell.textContent) ? ink(cell) : {};
        const isBar = !box && (cell.querySelector("hr") || (shows(own.backgroundColor) && cell.offsetHeight < 4));
        if (styles.some(part => hasBorder(part, "Top"))) rules.push([row, col, colEnd]);
        if (isBar || styles.some(part => hasBorder(part, "Bottom"))) rules.push([rowEnd, col, colEnd]);
        if (box && !("plain" in cell.dataset)) {
          cells.push({
            number: cellNumbers.get(cell), rows: [row, rowEnd], cols: [col, colEnd], text: cell.innerText, box,
            size: parseFloat(style.fontSize), bold: style.fontWeight > 500, italic: style.fontStyle !== "normal",
            underlined: style.webkitTextDecorationsInEffect.includes("underline"),
            fill: [own, lineStyle].map(part => part.backgroundColor).find(shows) ?? "",
            boxed: hasBorder(own, "Left") || hasBorder(own, "Right"),
            heading: cell.tagName === "TH", inHead: line.parentNode.tagName === "THEAD",
            kind: cell.dataset.kind ?? null, parent: cellNumbers.get(document.getElementById(cell.dataset.parent)) ?? null,
            hasParent: "parent" in cell.dataset,
          });
        }
        col = colEnd;
      }
    });
    const outer = tables.indexOf(table.parentElement.closest("table"));
    return { cells, rules, outer, stated: table.dataset.table ?? null };
  }

  function findBlocks(parent) {
    for (const node of parent.childNodes) {
      const isElement = node.nodeType === Node.ELEMENT_NODE;
      if (isElement ? getComputedStyle(node).display === "none" : node.nodeType !== Node.TEXT_NODE || !node.data.trim()) continue;
      const isWrapper = node.tagName !== "TABLE" || (node.rows.length === 1 && node.rows[0].cells.length === 1);
      const isLarge = isElement && (node.querySelector("table") || node.textContent.length > CONTAINER_LENGTH);
      if (isLarge && isWrapper && node.firstElementChild) findBlocks(node);
      else blocks.push(node);
    }
  }

  function describeBlock(node) {
    range.selectNode(node);
    const { top, bottom } = (node.nodeType === Node.ELEMENT_NODE ? node : range).getBoundingClientRect();
    const inside = node.querySelectorAll ? [node, ...node.querySelectorAll("table")] : [];
    const own = inside.filter(part => part.tagName === "TABLE").map(table => tables.indexOf(table));
    return { top, bottom, tables: own, hasText: /\S/.test(node.textContent) };
  }

  const source = document.createElement("div"), sheet = document.createElement("style");
  return {
    survey() {
      findBlocks(document.body);
      const found = JSON.stringify({ tables: tables.map(describeTable), blocks: blocks.map(describeBlock) });
      document.head.append(...document.body.querySelectorAll("style, link"), sheet);
      for (const picture of document.images) if (!picture.naturalWidth) picture.style.visibility = "hidden";
      source.append(...document.body.childNodes);
      tables.forEach((table, number) => (table.dataset.printedTable = number));
      cellNumbers.forEach((number, cell) => (cell.dataset.printedCell = number));
      return found;
    },

    // Each text's mark goes into the low bits of its fill colour, which borders do not take as they take `color`.
    show({ first, last, marks, hidden, css, bits }) {
      range.setStartBefore(blocks[first]);
      range.setEndAfter(blocks[last]);
      let stretch = range.cloneContents();
      for (let outer = range.commonAncestorContainer; outer !== source; outer = outer.parentNode) {
        const shell = outer.cloneNode(false);
        shell.append(stretch);
        stretch = shell;
      }
      for (const number of hidden) stretch.querySelector(`[data-printed-table="${number}"]`)?.remove();
      sheet.textContent = css;
      document.body.replaceChildren(stretch);
      const low = (1 << bits) - 1, owners = new Map();
      const fills = [document.body, ...document.body.querySelectorAll("*")].map(element => {
        const { printedMark, printedCell } = element.dataset ?? {};
        const mark = printedMark ?? marks[printedCell] ?? owners.get(element.parentElement) ?? 0;
        owners.set(element, mark);
        const [red, green, blue, alpha] = rgba(getComputedStyle(element).color);
        const channels = [red, green, blue].map((value, place) => (value & ~low) | ((mark >> (bits * place)) & low));
        return [element, `rgba(${channels}, ${alpha})`];
      });
      for (const [element, fill] of fills) element.style?.setProperty("-webkit-text-fill-color", fill, "important");
    },
  };
}
