// Behaviour that every page shares. Markup asks for it with data attributes: the policy forbids inline scripts.

const TOAST_MILLISECONDS = 4000;

/** Show a passing message. Errors stay until they are clicked away. */
function toast(text, kind = "success") {
  const message = Object.assign(document.createElement("div"), { className: `toast ${kind}`, textContent: text });
  document.getElementById("toasts").replaceChildren(message);
  if (kind !== "error") setTimeout(() => message.remove(), TOAST_MILLISECONDS);
}

/** Whether a key press belongs to a text field or to the browser, and so is no shortcut. */
function isTyping(event) {
  const field = "textarea, select, input:not([type=checkbox], [type=radio])";
  return event.ctrlKey || event.metaKey || event.altKey || event.target.matches(field);
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (document.documentElement.dataset.theme ?? system) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = chosen;
  if (chosen === system) localStorage.removeItem("theme");
  else localStorage.theme = chosen;
}

function switchMarks() {
  const { dataset } = document.documentElement;
  localStorage.marks = dataset.marks = dataset.marks === "off" ? "on" : "off";
}

document.addEventListener("name-struck", ({ target }) => {
  const form = CSS.escape(target.closest("[data-listed-name]").dataset.listedName);
  toast(`“${target.parentElement.firstElementChild.textContent}” is no longer marked in this topic. Settings, Names can bring it back.`);
  for (const mark of document.querySelectorAll(`[data-name="${form}"]`)) mark.replaceWith(...mark.childNodes);
  for (const listed of document.querySelectorAll(`[data-listed-name="${form}"]`)) listed.hidden = true;
});

async function copyText(source) {
  const text = source.value ?? source.textContent;
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // A shared server on plain HTTP has no clipboard API.
    const field = document.body.appendChild(Object.assign(document.createElement("textarea"), { value: text }));
    field.select();
    document.execCommand("copy");
    field.remove();
  }
  toast("Copied");
}

// A double click is one action. Its second half would repeat it, or land on whatever has moved under the pointer.
let lastClickWasOnButton = false;
addEventListener("click", (event) => {
  if (!event.isTrusted) return;
  if (event.detail < 2) lastClickWasOnButton = Boolean(event.target.closest("button"));
  else if (lastClickWasOnButton) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target) || target.closest(".menu-items a:not([target])")) menu.open = false;
  }
  target.closest(".toast")?.remove();
  if (target.closest("[data-switch-theme]")) switchTheme();
  if (target.closest("[data-switch-marks]")) switchMarks();
  if (target.closest("[data-go-back]")) history.back();
  const copier = target.closest("[data-copy]");
  if (copier) copyText(document.querySelector(copier.dataset.copy));
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit-on-change]")) target.form.requestSubmit();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.target.matches("[data-enter-submits]")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
  if (event.key !== "Escape") return;
  document.getElementById("toasts").replaceChildren();
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

/** Tabs share one session, so the server must hear whose page this is. */
const accountHeader = () => ({ "Medsift-Account": encodeURIComponent(document.body.dataset.account) });

let confirmed = null;
document.addEventListener("htmx:configRequest", ({ detail }) => {
  Object.assign(detail.headers, accountHeader());
  if (detail.elt === confirmed) detail.parameters.confirm = "true";
  confirmed = null;
});

/** The server has done nothing, and says what would be lost. A yes sends the request again. */
function askToGoOn({ xhr, requestConfig: { elt } }) {
  const warning = new DOMParser().parseFromString(xhr.responseText, "text/html").body.textContent.trim();
  setTimeout(() => {
    if (!confirm(`${warning} Go on?`)) return;
    confirmed = elt;
    htmx.trigger(elt, elt.matches("form") ? "submit" : "click");
  });
}
document.addEventListener("htmx:confirm", (event) => {
  if (event.detail.elt !== confirmed) return;
  event.preventDefault(); // its own question has been answered already
  event.detail.issueRequest(true);
});

// The server aims its own error messages at the toasts; any other failure gets a general one.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.isError) return;
  if (detail.xhr.status === 428) askToGoOn(detail);
  else if (detail.xhr.getResponseHeader("HX-Retarget")) Object.assign(detail, { shouldSwap: true, selectOverride: ".toast" });
  else toast(`The server answered with error ${detail.xhr.status}.`, "error");
});

document.addEventListener("htmx:sendError", ({ detail }) => {
  const unsaved = detail.requestConfig.verb === "get" ? "" : " Your change was not saved.";
  toast(`Cannot reach medsift. Is it still running?${unsaved}`, "error");
});

// A part that could not be loaded says so in its own place. A click, or opening its fold again, retries it.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const placeholder = detail.elt.matches("[hx-trigger*=retry]") && detail.elt.querySelector("[data-loading]");
  if (!placeholder || (detail.xhr.status >= 200 && detail.xhr.status < 400)) return;
  const button = Object.assign(document.createElement("button"), { type: "button", className: "link", textContent: "Try again" });
  button.addEventListener("click", (event) => {
    event.stopPropagation();
    placeholder.replaceChildren("Loading…");
    htmx.trigger(placeholder, "retry");
  });
  placeholder.replaceChildren("This could not be loaded. ", button);
});
document.addEventListener("toggle", ({ target }) => target.open && target.querySelector("[data-loading] > button")?.click(), true);

// A form marked `data-keep` asks before what was typed in it is left unsaved.
document.addEventListener("input", ({ target }) => target.closest("[data-keep]")?.classList.add("typed-in"));
document.addEventListener("htmx:beforeOnLoad", ({ detail }) => detail.xhr.status < 400 && detail.elt.classList.remove("typed-in"));
addEventListener("beforeunload", (event) => document.querySelector(".typed-in") && event.preventDefault());
