// The search history. It lives in this browser, so that people who share a server keep their own numbers.

(() => {
  const panel = document.getElementById("history");
  if (!panel) return;

  const MAX_LINES = 200;
  const box = document.getElementById("query");
  const read = () => JSON.parse(localStorage.searchHistory ?? "[]");

  function remember({ query, count }) {
    const lines = read();
    const known = lines.find((line) => line.query === query);
    const number = (lines.at(-1)?.number ?? 0) + 1;
    if (known) known.count = Number(count);
    else lines.push({ number, query, typed: sessionStorage.typed || query, count: Number(count) });
    localStorage.searchHistory = JSON.stringify(lines.slice(-MAX_LINES));
  }

  function show() {
    const rows = read().reverse().map((line) => {
      const row = panel.querySelector("template").content.cloneNode(true);
      Object.assign(row.querySelector("button"), { textContent: `#${line.number}`, value: `#${line.number}` });
      const href = `/?${new URLSearchParams({ q: line.query })}`;
      Object.assign(row.querySelector("a"), { textContent: line.typed, title: line.query, href });
      row.querySelector(".number").textContent = line.count.toLocaleString("en-GB");
      return row;
    });
    panel.querySelector("tbody").replaceChildren(...rows);
    panel.hidden = !rows.length;
  }

  // The server puts in the lines that a search names, so that its address stands on its own.
  // In a pasted block the numbers are the block's own, and a missing line must not be taken from here.
  box.form.addEventListener("formdata", ({ formData }) => {
    const isBare = /^[\d\s()]+((and|or|not)[\d\s()]+)+$/i.test(box.value); // as Ovid names its lines
    const references = box.value.trim().includes("\n") ? [] : box.value.matchAll(isBare ? /(\d+)/g : /#\s*(\d+)/g);
    const named = new Set([...references].map((found) => Number(found[1])));
    const lines = read().filter((line) => named.has(line.number));
    for (const line of lines) formData.append("line", `${line.number} ${line.query}`);
    sessionStorage.typed = lines.length ? box.value : "";
  });

  panel.addEventListener("click", ({ target }) => {
    if (target.matches("[data-clear-history]")) {
      localStorage.removeItem("searchHistory");
      show();
    } else if (target.matches("tbody button")) {
      // The first click starts a new search; later ones build on it.
      const text = box.value === box.defaultValue ? "" : box.value.trimEnd();
      const joint = !text ? "" : /(\bAND|\bOR|\bNOT|\()$/.test(text) ? " " : " AND ";
      box.value = text + joint + target.value;
      box.focus();
    }
  });

  panel.open = Boolean(sessionStorage.historyOpen);
  panel.addEventListener("toggle", () => (sessionStorage.historyOpen = panel.open ? "yes" : ""));

  if (panel.dataset.query) remember(panel.dataset);
  sessionStorage.removeItem("typed");
  addEventListener("storage", show);
  show();
})();
