// Getting about the workspace: its keys, and filters that fold away on a narrow screen.

(() => {
  function moveFocus(row, step) {
    const all = [...document.querySelectorAll(".record")];
    const next = all[row ? all.indexOf(row) + step : 0];
    next?.querySelector("summary").focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
  }

  const SHORTCUTS = {
    "/": () => document.getElementById("query")?.focus(),
    j: (row) => moveFocus(row, 1),
    k: (row) => moveFocus(row, -1),
    o: (row) => row?.querySelector("summary").click(),
    y: (row) => row?.querySelector("[data-tick]").click(),
    n: (row) => row?.querySelector("[data-reject]").click(),
    r: () => document.getElementById("find-more")?.click(),
  };

  document.addEventListener("keydown", (event) => {
    if (isTyping(event) || !Object.hasOwn(SHORTCUTS, event.key)) return;
    event.preventDefault();
    SHORTCUTS[event.key](event.target.closest(".record"));
  });

  addEventListener("submit", (event) => event.defaultPrevented || event.submitter?.classList.add("waiting"));
  // Back may bring the page back as it was left, with the next search already typed in.
  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    for (const button of document.querySelectorAll(".waiting")) button.classList.remove("waiting");
    for (const form of document.forms) form.reset();
  });

  // Beside the results the filters stand open. Above them, on a narrow screen, they would push the results away.
  const wide = matchMedia("(width >= 72rem)");
  const placeFilters = () => document.getElementById("filters")?.toggleAttribute("open", wide.matches);
  wide.addEventListener("change", placeFilters);
  placeFilters();
})();
