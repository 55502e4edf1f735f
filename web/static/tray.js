// Ticking records. A tick shows at once and is saved in its turn; the rows end up as the server last confirmed.

(() => {
  let saving = Promise.resolve();
  let unsaved = 0;

  const rows = () => [...document.querySelectorAll(".record:has([data-tick])")];

  function showLabel(row, label) {
    row.querySelector("[data-tick]").checked = label === "relevant";
    row.querySelector("[data-reject]")?.setAttribute("aria-pressed", label === "irrelevant");
  }

  function showConfirmed() {
    const tray = document.querySelector("#tray [data-labels]");
    if (!tray || unsaved) return;
    const labels = JSON.parse(tray.dataset.labels);
    for (const row of rows()) showLabel(row, labels[row.dataset.pmid]);
  }

  function save(address, values) {
    unsaved += 1;
    const shown = document.getElementById("shown").value;
    const send = () => htmx.ajax("POST", address, { target: "#tray", values: { ...values, shown } });
    saving = saving.then(send).catch(() => {}).then(() => { // base.js reports the failure
      unsaved -= 1;
      showConfirmed();
    });
  }

  function judge(judged, label) {
    for (const row of judged) showLabel(row, label);
    // Whoever ticks the papers like a text means them as more examples beside it.
    const keep = label && document.querySelector("[data-keep-text]");
    if (keep) {
      save("/tray/texts", { text: keep.form.elements.text.value });
      keep.remove();
    }
    save("/tray/judgements", { pmid: judged.map((row) => row.dataset.pmid), label });
  }

  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-tick]")) judge([target.closest(".record")], target.checked ? "relevant" : "");
  });

  document.addEventListener("click", ({ target }) => {
    const reject = target.closest("[data-reject]");
    if (reject) judge([reject.closest(".record")], reject.getAttribute("aria-pressed") === "true" ? "" : "irrelevant");
    if (target.closest("[data-tick-all]")) {
      const hits = rows().filter((row) => !row.closest("[aria-labelledby=closest]"));
      judge(hits.filter((row) => !row.querySelector("[data-reject][aria-pressed=true]")), "relevant");
    }
    const remove = target.closest("[data-remove], [data-remove-text]")?.dataset;
    if (remove) {
      if (remove.removeText) save("/tray/texts/remove", { id: remove.removeText });
      else save("/tray/judgements", { pmid: remove.remove, label: "" });
      document.getElementById("find-more").focus({ preventScroll: true }); // the button in focus is about to go
    }
  });

  document.addEventListener("click", (event) => {
    if (!event.target.closest(".of-ticked") || unsaved || document.querySelector("#tray .has-examples")) return;
    event.preventDefault();
    toast("Tick at least one record first.", "info");
  });

  /** Leaving the page waits for the ticks before it, so that a ranking has them all. */
  function afterSaving(event, repeat) {
    if (!unsaved) return;
    event.preventDefault();
    event.stopPropagation();
    saving.then(repeat);
  }
  document.addEventListener("submit", (event) => afterSaving(event, () => event.target.requestSubmit(event.submitter)), true);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]:not([target])");
    if (link) afterSaving(event, () => location.assign(link.href));
  }, true);
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

  document.addEventListener("submit", (event) => {
    if (!event.target.matches(".tray-head") || document.querySelector("#tray .has-examples")) return;
    event.preventDefault();
    toast("Tick at least one record first.", "info");
  });

  document.addEventListener("htmx:afterSettle", showConfirmed);
  addEventListener("pageshow", showConfirmed); // browsers restore tick boxes by position on Back
  document.addEventListener("visibilitychange", () => document.hidden || htmx.trigger(document.body, "tab-shown"));

  // Files dropped anywhere are offered to the tray.
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  document.addEventListener("drop", (event) => {
    const form = document.getElementById("add-examples");
    if (!form || !hasFiles(event)) return;
    event.preventDefault();
    form.closest("details").open = true;
    form.reset();
    form.elements.file.files = event.dataTransfer.files;
    form.requestSubmit();
  });

  document.addEventListener("htmx:afterRequest", ({ detail }) => {
    // A refused file would be sent again with whatever is pasted next.
    if (detail.elt.id === "add-examples" && detail.failed) detail.elt.elements.file.value = "";
    const changesAll = ["/tray/clear", "/tray/undo"].includes(detail.requestConfig.path);
    if (changesAll && new URLSearchParams(location.search).has("tray")) {
      htmx.ajax("GET", location.href, { target: "#results", select: "#results", swap: "outerHTML" });
    }
  });

  document.addEventListener("examples-added", () => {
    const form = document.getElementById("add-examples");
    form.reset();
    form.closest("details").open = false;
  });
})();
