// The Strategy page. Every change goes to the server with the form, which holds any edits made by hand.

const element = (id) => document.getElementById(id);
const conceptBoxes = () => [...document.querySelectorAll(".concept [name=concept]")];
const retyped = () => conceptBoxes().filter((box) => box.value !== box.defaultValue);
const isUnchecked = () => element("query").value !== element("sheet").dataset.query;
let sent = {}; // by id, what each box held when the last request left
let unsent = []; // the concepts that were typed and have not reached the server
let lastAction = null;
let taking = null; // what the user asked for while the screen held changes that were not yet checked

function change({ action, ...values }) {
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

// What is taken away is what is on the screen, so any change is carried out first.
document.addEventListener("click", (event) => {
  const control = event.target.closest("[data-takes]");
  if (!control || !(retyped().length || isUnchecked())) return;
  event.preventDefault();
  event.stopPropagation();
  element(retyped().length ? "rewrite" : "check").click();
  taking = control.dataset.takes;
}, true);

// A switch or a role acts at once. Typing waits for Enter, as does the role of a concept that is being added.
document.addEventListener("change", ({ target }) => {
  if (target.matches(".concept:not(:last-child) > :is(select, [type=checkbox])")) change({ action: "rewrite" });
});

document.addEventListener("input", ({ target }) => {
  if (target.closest(".concept")) element("rewrite").hidden = !retyped().length;
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  if (event.target === element("query") && (event.ctrlKey || event.metaKey)) element("check").click();
  if (!event.target.closest(".concept")) return;
  event.preventDefault(); // else the form would read the question afresh
  change({ action: "rewrite" });
});

document.addEventListener("htmx:beforeRequest", ({ detail }) => {
  if (detail.target.id !== "outcome") return;
  lastAction = detail.requestConfig.path.split("/").pop();
  const boxes = [element("query"), ...(lastAction.endsWith("write") ? conceptBoxes() : [])];
  sent = Object.fromEntries(boxes.map((box) => [box.id, box.value]));
  taking = null;
});

// The old findings hold the page's height until the new ones come, so that it does not jump.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const outcome = element("outcome");
  outcome.style.minHeight = detail.target === outcome ? `${outcome.offsetHeight}px` : "";
  if (detail.target !== outcome) return;
  const typed = conceptBoxes().filter((box) => box.value !== (sent[box.id] ?? box.defaultValue));
  unsent = typed.map(({ id, value, selectionStart }) => ({ id, value, selectionStart }));
});

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target.id !== "outcome") return;
  const { query, syntax, question } = element("sheet").dataset;
  const { elements } = element("strategy-form");
  if (element("query").value === sent.query) element("query").value = query;
  element("query").parentElement.classList.toggle("typed-in", isUnchecked());
  elements.syntax.value = syntax;
  if (lastAction === "undo") elements.question.value = question;
  for (const { id, value, selectionStart } of unsent.filter(({ id }) => element(id))) {
    Object.assign(element(id), { value, selectionStart, selectionEnd: selectionStart });
    element("rewrite").hidden = false;
  }
  element("write").classList.remove("primary");
  const hasLostFocus = !["write", "check"].includes(lastAction) && document.activeElement === document.body;
  if (hasLostFocus) element("summary")?.focus({ preventScroll: true }); // the button that was pressed has gone
});

document.addEventListener("htmx:afterSettle", ({ detail }) => {
  if (detail.target.id !== "outcome" || !taking) return;
  if (!retyped().length && !isUnchecked()) document.querySelector(`[data-takes="${taking}"]`)?.click();
  taking = null;
});
