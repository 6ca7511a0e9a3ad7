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
  count.textContent = `Showing ${Math.min(shown, matches).toLocaleString("en")} of ${matches.toLocaleString("en")}`;
  more.hidden = matches <= shown;
}

/** @param {HTMLTableCellElement} heading the column to sort by, or to reverse */
function sortBy(heading) {
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : heading.classList.contains("n");
  section.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  rows.sort((...pair) => {
    const [a, b] = pair.map(({ row }) => row.cells[heading.cellIndex]);
    const order = a.dataset.sort && b.dataset.sort ? a.dataset.sort - b.dataset.sort : collator.compare(a.textContent, b.textContent);
    return descending ? -order : order;
  });
  body.append(...rows.map(({ row }) => row));
  refresh(shown);
}

for (const heading of section.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading));
for (const control of [filter, failedOnly]) control.addEventListener("input", () => refresh(firstPage));
more.addEventListener("click", () => refresh(shown * 4));
document.getElementById("more-failures")?.addEventListener("click", () => {
  failedOnly.checked = true;
  refresh(firstPage);
});
refresh(firstPage);
