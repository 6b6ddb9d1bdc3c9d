"use strict";
document.documentElement.classList.add("scripted");

// A link to something folded opens it, and printing opens everything.
function unfold() {
  const target = document.getElementById(location.hash.slice(1));
  const folded = target && target.closest("details");
  if (folded) folded.open = true;
}
addEventListener("hashchange", unfold);
unfold();
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));

// Each file is in the page once. Without a script, a caption's link leads to it in the list of downloads.
for (const link of document.querySelectorAll("a.source")) {
  const file = document.getElementById(link.hash.slice(1));
  link.addEventListener("click", (event) => {
    event.preventDefault();
    file.click();
  });
}

for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.textContent = heading.textContent;
    heading.replaceChildren(button);
    button.addEventListener("click", () => {
      const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((each) => each.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      const rank = (row) => JSON.parse(row.cells[column].dataset.rank);
      const order = (a, b) => (typeof a === "number" ? a - b : a.localeCompare(b, undefined, { numeric: true }));
      const body = table.tBodies[0];
      body.append(...[...body.rows].sort((a, b) => direction * order(rank(a), rank(b))));
    });
  });
}
