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

/** Keep what is shown in the address, so that Back and Reload return to it. */
function remember(path, parameters) {
  const topic = field().form.elements.topic.value;
  const address = `${path}?${new URLSearchParams({ ...(topic && { topic }), ...parameters })}`;
  history.replaceState(history.state, "", address.length <= LONGEST_ADDRESS ? address : "/strategy");
}

function showVersion() {
  const chosen = document.querySelector("[name=version]:checked")?.value;
  for (const section of document.querySelectorAll("[data-version]")) section.hidden = section.dataset.version !== chosen;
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

document.addEventListener("change", showVersion);
window.addEventListener("pageshow", showVersion); // the browser restores the choice, but fires no change

document.addEventListener("keydown", (event) => {
  if (event.target === field() && event.key === "Enter" && (event.ctrlKey || event.metaKey)) check(field().value);
});

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  const [written, summary] = ["written", "summary"].map((id) => document.getElementById(id));
  document.getElementById("write").classList.toggle("primary", !written && !summary);
  if (written) remember(`/strategy/written/${written.dataset.job}`, {});
  if (!summary || detail.target.id !== "outcome") return;
  document.getElementById("undo").hidden = !earlier.length;
  remember("/strategy", { query: field().value });
  if (reveal) summary.focus(); // the button that was pressed has gone
  reveal = false;
});
