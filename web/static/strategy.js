// The Strategy page. Every change goes to the server with the form, which holds any edits made by hand.

const element = (id) => document.getElementById(id);
let sent = null; // the text of the box when the last request left
let wasEdit = false;
let taking = null; // what the user asked for while the box held a strategy that was not yet checked

function change({ action, ...values }) {
  wasEdit = true;
  htmx.ajax("post", `/strategy/${action}`, { source: "#strategy-form", target: "#outcome", values });
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("#outcome [data-action]");
  const link = event.target.closest('#outcome a[href^="/strategy?"]');
  if (button) change({ ...button.dataset });
  if (!link) return;
  event.preventDefault();
  change({ action: "edit", new: new URL(link.href).searchParams.get("query") });
});

// What is taken away is what is on the screen, so a strategy that was changed by hand is checked first.
document.addEventListener("click", (event) => {
  const control = event.target.closest("[data-takes]");
  if (!control || element("query").value === element("sheet").dataset.query) return;
  event.preventDefault();
  event.stopPropagation();
  element("check").click();
  taking = control.dataset.takes;
}, true);

document.addEventListener("change", ({ target }) => {
  const row = target.closest(".concept");
  if (row && (row.nextElementSibling || row.querySelector("[name=concept]").value.trim())) change({ action: "rewrite" });
});

document.addEventListener("htmx:afterSettle", ({ detail }) => {
  if (detail.target.id !== "outcome" || !taking) return;
  const isChecked = element("query").value === element("sheet").dataset.query;
  if (isChecked) document.querySelector(`[data-takes="${taking}"]`)?.click();
  taking = null;
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches(".concept input")) {
    event.preventDefault(); // else the form would read the question afresh
    event.target.blur();
  }
  if (event.target === element("query") && event.key === "Enter" && (event.ctrlKey || event.metaKey)) element("check").click();
});

document.addEventListener("htmx:beforeRequest", ({ detail }) => {
  if (detail.target.id !== "outcome") return;
  sent = element("query").value;
  taking = null;
});

// The old findings hold the page's height until the new ones come, so that it does not jump.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const outcome = element("outcome");
  outcome.style.minHeight = detail.target === outcome ? `${outcome.offsetHeight}px` : "";
});

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target.id !== "outcome") return;
  const { query, syntax } = element("sheet").dataset;
  if (element("query").value === sent) element("query").value = query;
  element("strategy-form").elements.syntax.value = syntax;
  element("write").classList.remove("primary");
  if (wasEdit && !document.activeElement.closest(".concept")) element("summary")?.focus({ preventScroll: true }); // the button that was pressed has gone
  wasEdit = false;
});
