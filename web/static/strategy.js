// The Strategy page. An edit only changes the text of the strategy and checks it again.

const LONGEST_ADDRESS = 6000;
const earlier = []; // the strategy before each accepted edit
let reveal = false;

const field = () => document.getElementById("query");

function check(strategy) {
  field().value = strategy;
  reveal = true;
  document.getElementById("check").click();
}

/** Keep the strategy in the address, so that reloading loses no edit. */
function remember() {
  const topic = field().form.elements.topic.value;
  const address = `/strategy?${new URLSearchParams({ ...(topic && { topic }), query: field().value })}`;
  history.replaceState(history.state, "", address.length <= LONGEST_ADDRESS ? address : "/strategy");
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-strategy]");
  const link = event.target.closest('#outcome a[href^="/strategy?"]');
  if (button || link) {
    event.preventDefault();
    if (field().value.trim()) earlier.push(field().value);
    check(button ? button.dataset.strategy : new URL(link.href).searchParams.get("query"));
  } else if (event.target.closest("#undo")) {
    check(earlier.pop());
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.name !== "version") return;
  for (const section of document.querySelectorAll("[data-version]")) {
    section.hidden = section.dataset.version !== target.value;
  }
});

document.addEventListener("keydown", (event) => {
  if (event.target === field() && event.key === "Enter" && (event.ctrlKey || event.metaKey)) check(field().value);
});

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  const summary = document.getElementById("summary");
  if (detail.target.id !== "outcome" || !summary) return;
  document.getElementById("undo").hidden = !earlier.length;
  remember();
  if (reveal) summary.focus(); // the button that was pressed has gone
  reveal = false;
});
