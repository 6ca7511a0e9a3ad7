// Runs inside a page, to measure it and to work its controls.

const LEAST_CHART_TEXT = 11;

/** @returns {string[]} the text that is off screen, cut off, hidden, too small or overprinted */
function layoutFaults() {
  const faults = [];
  const width = document.documentElement.clientWidth;
  /** @type {(fault: string, node: Node) => void} */
  const complain = (fault, node) => faults.push(`${fault}: ${node.textContent.slice(0, 60)}`);

  if (document.querySelector("h1").getBoundingClientRect().bottom > innerHeight / 2) faults.push("the answer is not at the top");
  for (const box of document.querySelectorAll("html, header, section, div, pre, tr:not([hidden]) td")) {
    if (box.scrollWidth > box.clientWidth + 1) complain("wider than its box", box);
  }
  for (const box of document.querySelectorAll(".table")) {
    if (box.tabIndex < 0) complain("takes no focus", box);
  }
  for (const cell of document.querySelectorAll("tr:not([hidden]) td:not(:empty)")) {
    if (cell.clientWidth === 0) complain("hidden", cell);
  }
  for (const chart of document.querySelectorAll("svg")) {
    const boxes = [];
    for (const label of chart.querySelectorAll("text")) {
      const box = label.getBoundingClientRect();
      const size = parseFloat(getComputedStyle(label).fontSize) * label.getScreenCTM().a;
      if (size < LEAST_CHART_TEXT) complain(`${size} px`, label);
      if (box.left < 0 || box.right > width) complain("off screen", label);
      const meets = boxes.some((own) => own.left < box.right && box.left < own.right && own.top < box.bottom && box.top < own.bottom);
      if (meets) complain("overprinted", label);
      boxes.push(box);
    }
  }
  for (const link of document.querySelectorAll("a")) {
    if (!document.getElementById(link.hash.slice(1))) complain("leads nowhere", link);
  }
  return faults.slice(0, 10);
}

/**
 * @param {string} name
 * @returns {HTMLTableCellElement}
 */
function headingNamed(name) {
  return [...document.querySelectorAll("#cases th")].find((heading) => heading.textContent === name);
}

/**
 * @param {string} name of a column of the table of cases
 * @returns {string[]} its visible cells
 */
function column(name) {
  const visible = [...document.querySelectorAll("#cases tbody tr")].filter((row) => row.offsetHeight > 0);
  const at = headingNamed(name).cellIndex;
  return visible.map((row) => row.cells[at].textContent);
}

/** @param {string} name of the column to sort by */
function clickHeading(name) {
  const button = headingNamed(name).querySelector("button");
  if (button.offsetHeight === 0) throw new Error(`the heading ${name} is hidden`);
  button.click();
}

/** @param {string} words to type in place of the filter's own */
function typeFilter(words) {
  const input = document.getElementById("filter");
  input.focus();
  input.select();
  document.execCommand(words ? "insertText" : "delete", false, words);
}
