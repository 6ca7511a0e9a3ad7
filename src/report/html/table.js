// Sorts, filters and pages the table of cases. It only ever moves and hides rows.
const section = document.getElementById("cases");
const body = section.querySelector("tbody");
const [filter, failedOnly, count, more] = ["filter", "failed-only", "count", "more"].map((id) => document.getElementById(id));
const rows = [...body.rows].map((row) => ({
  row,
  text: [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase(),
}));
const collator = new Intl.Collator(undefined, { numeric: true });
const firstPage = Number(body.dataset.page);
const leftOut = Number(section.dataset.leftOut);
let shown = firstPage;

/** @param {number} limit how many matching rows to show */
function refresh(limit) {
  const words = filter.value.toLowerCase().split(/\s+/);
  let matches = 0;
  shown = limit;
  for (const { row, text } of rows) {
    const fits = (!failedOnly.checked || "failed" in row.dataset) && words.every((word) => text.includes(word));
    row.hidden = !fits || ++matches > shown;
  }
  const [visible, found, absent] = [Math.min(shown, matches), matches, leftOut].map((number) => number.toLocaleString("en"));
  count.textContent = `Showing ${visible} of ${found}` + (leftOut ? ` in this sample; ${absent} cases are not on this page` : "");
  more.hidden = matches <= shown;
}

/** @typedef {{ text: string, number: number }} Key */

/**
 * @param {HTMLTableCellElement} cell
 * @returns {Key} with NaN for what is no number
 */
function keyOf(cell) {
  const text = cell.textContent;
  return { text, number: Number(cell.dataset.sort ?? (text || NaN)) };
}

/**
 * Numbers come before text, and empty cells last, whichever the direction.
 * @param {Key} a
 * @param {Key} b
 * @param {number} direction 1 for ascending, -1 for descending
 * @returns {number}
 */
function compare(a, b, direction) {
  const [first, second] = [a, b].map(({ text, number }) => (text === "" ? 2 : Number(Number.isNaN(number))));
  if (first !== second) return first - second;
  // Integers too long for a double tie as numbers, and are told apart by their digits.
  const byDigits = () => collator.compare(a.text, b.text) * (a.number < 0 ? -1 : 1);
  return direction * (a.number - b.number || byDigits());
}

/** @param {HTMLTableCellElement} heading the column to sort by, or to reverse */
function sortBy(heading) {
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : heading.matches(".n, .answer");
  section.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const keys = new Map(rows.map(({ row }) => [row, keyOf(row.cells[heading.cellIndex])]));
  rows.sort((a, b) => compare(keys.get(a.row), keys.get(b.row), descending ? -1 : 1));
  body.replaceChildren(...rows.map(({ row }) => row));
  refresh(shown);
}

for (const heading of section.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading));
for (const control of [filter, failedOnly]) control.addEventListener("input", () => refresh(firstPage));
more.addEventListener("click", () => refresh(shown * 4));
document.getElementById("more-failures")?.addEventListener("click", () => {
  filter.value = "";
  failedOnly.checked = true;
  refresh(firstPage * 4);
});
// After Back, the browser restores the controls late, and without an input event.
addEventListener("pageshow", () => setTimeout(() => refresh(shown)));
refresh(firstPage);
