// Judging in a topic's list and reading view.
//
// A key acts on the page at once, and its change joins an outbox that is sent strictly in order. "Saved"
// appears only when the server has confirmed everything. After a failure nothing more is accepted until a
// retry succeeds. A fresh ranking replaces only the records that lie ahead, off the screen.

const LABEL_KEYS = { y: "relevant", n: "irrelevant", m: "maybe", s: "seen", r: "not_retrieved" };
const REFRESH_PAUSE_MILLISECONDS = 300;
const SAVE_TIMEOUT_MILLISECONDS = 20_000;
const LOW_ON_RECORDS = 8;
const READ_AFTER_MILLISECONDS = 2000; // with its whole title on the screen

const desk = document.querySelector("[data-desk]");
const list = desk.querySelector("[data-records]");
const reading = desk.dataset.desk === "read";
const { stage } = desk.dataset;
const outbox = [];
const undoable = [];
const afterSaving = [];
let cursor = null;
let failed = false;
let refreshTimer;
let refreshMilliseconds = 0;
let refreshing = false;
let refreshAgain = false;

const records = () => [...list.children];
const notesOf = (record) => record.querySelector(".annotations");
const voteOf = (record) => record.querySelector("[data-label]").dataset;
const labelOf = (record) => voteOf(record).label;
const isSettling = (record) => "agreed" in voteOf(record);
const field = (record, name) => record.querySelector(`.annotations [name=${name}]`);
const splitTags = (text) => text.split(/[,;]/).map((tag) => tag.trim()).filter(Boolean);
const tagsOf = (record) => splitTags(field(record, "tags").value);
const lacking = (tags, others) => tags.filter((tag) => !others.some((other) => other.toLowerCase() === tag.toLowerCase()));

// Showing

function moveTo(record, scroll = true) {
  cursor?.classList.remove("current");
  cursor = record;
  record?.classList.add("current", "visited");
  if (reading) {
    showPressed(desk.querySelector(".verdicts"), record && labelOf(record));
    scrollTo(0, 0);
    // Where the records stay in the list, a reload comes back to this one.
    if (record && list.dataset.address) history.replaceState(null, "", `?${list.dataset.address}=${record.dataset.pmid}`);
    if (!record) desk.querySelector("[data-onward]")?.focus();
  } else if (record && scroll) {
    record.querySelector("summary, a")?.focus({ preventScroll: true });
    record.scrollIntoView({ block: "nearest" });
  }
}

function advance() {
  cursor?.classList.add("read");
  const next = cursor ? cursor.nextElementSibling : !reading && list.firstElementChild;
  if (next || reading) moveTo(next || null);
  const ahead = cursor ? list.children.length - records().indexOf(cursor) : 0;
  if (ahead < LOW_ON_RECORDS && !refreshing) refresh();
}

function goBack() {
  const previous = cursor ? cursor.previousElementSibling : reading && list.lastElementChild;
  if (previous) moveTo(previous);
}

function showPressed(within, label) {
  for (const button of within.querySelectorAll("[data-judge]")) {
    button.setAttribute("aria-pressed", button.dataset.judge === label);
  }
}

function showReason(record, reason) {
  const offered = [...record.querySelectorAll("[data-reason]")];
  const chosen = offered.find((button) => button.dataset.reason.toLowerCase() === reason.toLowerCase());
  for (const button of offered) button.setAttribute("aria-pressed", button === chosen);
  const typed = record.querySelector("[name=reason]");
  if (typed && typed !== document.activeElement) typed.value = chosen ? "" : reason;
}

function showLabel(record, label, reason) {
  Object.assign(voteOf(record), { label: label ?? "", why: reason ?? "" });
  showReason(record, reason ?? "");
  record.classList.add("visited");
  showPressed(reading && record === cursor ? desk.querySelector(".verdicts") : record, label);
}

function showTags(record) {
  const tags = tagsOf(record).map((tag) => tag.toLowerCase());
  for (const button of record.querySelectorAll("[data-tag]")) {
    button.setAttribute("aria-pressed", tags.includes(button.dataset.tag.toLowerCase()));
  }
}

/** The server's word replaces the page's guess, but not a later change or what is being typed. */
function showStored(record, stored) {
  if (outbox.slice(1).some((waiting) => waiting.record === record)) return;
  const vote = stage === "full_text" ? stored.full_text : stored;
  if (!isSettling(record)) showLabel(record, vote?.label, vote?.reason); // the answer gives one's own vote
  const known = notesOf(record).dataset;
  for (const [name, value] of [["note", stored.note], ["tags", stored.tags.join(", ")]]) {
    const input = field(record, name);
    if (input.value === known[name] && value !== known[name]) input.value = known[name] = value;
    if (value) notesOf(record).hidden = false;
  }
  for (const input of record.querySelectorAll("[data-field]")) {
    if (input.value === input.dataset.known) input.value = input.dataset.known = stored.fields[input.dataset.field] ?? "";
  }
  showTags(record);
}

function showCounts(counts) {
  for (const element of document.querySelectorAll("[data-count]")) {
    element.textContent = counts[element.dataset.count].toLocaleString("en-GB");
  }
}

function showStatus(text) {
  desk.querySelector("[data-status]").textContent = text;
}

// Saving

async function post(address, body, { headers, signal }) {
  const reply = await fetch(address, { method: "POST", body, signal, headers: { ...headers, ...accountHeader() } }).catch(() => {
    throw new Error("Cannot reach medsift. Is it still running?");
  });
  if (reply.ok || reply.status === 428) return reply;
  if (reply.status === 401) throw new Error("You are signed out. Sign in from another tab, then try again.");
  const problem = await reply.json().catch(() => ({}));
  throw new Error(problem.error ?? `The server answered with error ${reply.status}.`);
}

async function save(action, values) {
  const reply = await post(`${desk.dataset.api}/${action}`, JSON.stringify({ ...values, by: desk.dataset.by }), {
    headers: { "Content-Type": "application/json" },
    signal: AbortSignal.timeout(SAVE_TIMEOUT_MILLISECONDS),
  });
  const answer = await reply.json();
  if (reply.status === 428) {
    if (confirm(`${answer.error} Go on?`)) return save(action, { ...values, confirm: true });
    ACTIONS.discard();
    return new Promise(() => {}); // the page is going
  }
  showCounts(answer.counts);
  return answer;
}

/** `work` may run again after a lost reply. Its id lets the server know that, and do nothing twice. */
function send(record, work) {
  const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
  record.classList.add("unsaved");
  if (outbox.push({ record, work: () => work(id) }) === 1) emptyOutbox();
}

async function emptyOutbox() {
  const alarm = desk.querySelector("[data-alarm]");
  showStatus("Saving…");
  try {
    while (outbox.length) {
      await outbox[0].work();
      const { record } = outbox.shift();
      record.classList.toggle("unsaved", outbox.some((waiting) => waiting.record === record));
    }
    failed = false;
    showStatus("Saved");
    for (const request of afterSaving.splice(0)) request();
    clearTimeout(refreshTimer);
    // A ranking is slow only for a large topic, which one judgement hardly changes, so it waits for a lull.
    refreshTimer = setTimeout(refreshAll, Math.max(REFRESH_PAUSE_MILLISECONDS, refreshMilliseconds));
  } catch (error) {
    failed = true;
    afterSaving.length = 0;
    showStatus("Not saved");
    const lost = outbox.length === 1 ? "Your last change was" : `Your last ${outbox.length} changes were`;
    alarm.querySelector("p").textContent = `${lost} not saved. ${error.message}`;
  }
  alarm.hidden = !failed;
  alarm.querySelector("button").disabled = false;
}

/** Queue a change to one record, and remember how to take it back. */
function change(record, action, values, onSaved) {
  const step = { record, label: labelOf(record), reason: voteOf(record).why };
  undoable.push(step);
  send(record, async (id) => {
    const answer = await save(action, { ...values, request_id: id });
    step.change = answer.change;
    onSaved?.(answer, step);
    showStored(record, answer.current[0]);
  });
}

/** Even what the screen already shows is sent, since another tab may have changed it. */
function judge(record, label, reason) {
  if (failed) return;
  if (stage === "full_text" && label === "irrelevant" && !reason && isSettling(record)) return askWhy(record, "Choose the reason.");
  const values = { pmids: [Number(record.dataset.pmid)], label, stage, reason, agreed: isSettling(record) };
  values.unless_decided = !record.dataset.late;
  change(record, "judgements", values, ({ overruled: [before], too_late: [late] }, step) => {
    if (late) {
      record.dataset.late = true;
      showLabel(record, null);
      return toast("Others have decided that record meanwhile, so their decision stays. Judge it again to go against it.");
    }
    const earlier = stage === "full_text" ? before?.full_text : before;
    if (earlier && earlier.label !== step.label) toast(`${earlier.judge} had judged that ${earlier.label}. Undo brings it back.`);
  });
  showLabel(record, label, reason);
}

/** They are one change, so one Undo takes it back. */
function judgeTicked(label) {
  const ticked = tickedRecords();
  if (failed || !ticked.length) return;
  const step = { record: ticked[0], label: labelOf(ticked[0]), others: ticked.slice(1).map((record) => [record, labelOf(record)]) };
  undoable.push(step);
  const pmids = ticked.map((record) => Number(record.dataset.pmid));
  for (const record of ticked) showLabel(record, label);
  send(ticked[0], async (id) => {
    const { change, too_late: late } = await save("judgements", { pmids, label, stage, unless_decided: true, request_id: id });
    step.change = change;
    for (const record of ticked) if (late.includes(Number(record.dataset.pmid))) showLabel(record, null);
    if (late.length) toast(`Others have decided ${late.length} of those meanwhile, so their decisions stay.`);
  });
  tick(ticked, false);
}

const tickedRecords = () => records().filter((record) => record.querySelector("[data-tick]:checked"));

function tick(some, checked) {
  for (const box of some.map((record) => record.querySelector("[data-tick]"))) if (box) box.checked = checked;
  const count = tickedRecords().length;
  const bar = desk.querySelector("[data-ticked]");
  if (!bar) return;
  bar.hidden = !count;
  bar.querySelector("[data-ticked-count]").textContent = `${count} ticked`;
}

/** Only the difference from what the page last knew is sent, so that nothing of another tab's is undone. */
function annotate(record, name) {
  const known = notesOf(record).dataset;
  const pmid = Number(record.dataset.pmid);
  const { value } = field(record, name);
  if (value === known[name]) return;
  if (name === "tags") {
    const [before, after] = [splitTags(known.tags), splitTags(value)];
    const [added, removed] = [lacking(after, before), lacking(before, after)];
    if (added.length || removed.length) change(record, "notes", { pmid, stage, add_tags: added, remove_tags: removed });
  } else {
    change(record, "notes", { pmid, stage, note: value, note_was: known.note }, ({ current: [now] }) => {
      if (now.note.length > value.length) toast("The note had been changed elsewhere. Both texts are kept.");
    });
  }
  known[name] = value;
  record.classList.add("visited");
  showTags(record);
}

function fill(record, input) {
  const { field: name, known } = input.dataset;
  if (failed || input.value === known) return;
  const { value } = input;
  const values = { pmid: Number(record.dataset.pmid), stage, values: { [name]: value }, based_on: { [name]: known } };
  change(record, "values", values, ({ current: [now] }) => {
    if (input.matches("textarea") && now.fields[name]?.length > value.length) toast(`${name} had been changed elsewhere. Both texts are kept.`);
  });
  input.dataset.known = value;
  record.classList.add("visited");
}

function toggleTag(record, tag) {
  if (failed) return;
  notesOf(record).hidden = false;
  const tags = tagsOf(record);
  const others = tags.filter((other) => other.toLowerCase() !== tag.toLowerCase());
  field(record, "tags").value = (others.length < tags.length ? others : [...tags, tag]).join(", ");
  annotate(record, "tags");
}

function undo() {
  if (failed) return;
  const step = undoable.pop();
  if (!step) return toast("Nothing to undo on this page. Earlier changes are under History.");
  const { record } = step;
  showLabel(record, step.label, step.reason);
  for (const [other, label] of step.others ?? []) showLabel(other, label);
  moveTo(record);
  send(record, async (id) => {
    if (!step.change) return;
    const { current, kept } = await save("undo", { change: step.change, request_id: id });
    const now = current.find((each) => each.id === Number(record.dataset.pmid)) ?? current[0];
    if (kept) toast("That record has been changed again elsewhere, so it stays as it is.");
    if (!step.others || now?.id === Number(record.dataset.pmid)) showStored(record, now);
  });
}

// Ranking again

/** The records up to the last one that is on screen or has been visited. */
function seenRecords() {
  const all = records();
  const isReached = (record) => !reading && record.getBoundingClientRect().top < innerHeight;
  return all.slice(0, 1 + all.findLastIndex((r) => r.matches(".visited, .shown, :has(details[open], [data-tick]:checked)") || isReached(r)));
}

async function refresh() {
  if (!desk.dataset.refresh || !desk.isConnected) return;
  if (refreshing) return void (refreshAgain = true);
  refreshing = true;
  desk.classList.add("refreshing");
  const start = performance.now();
  try {
    const skip = seenRecords().filter((r) => !labelOf(r)).map((r) => r.dataset.pmid);
    const reply = await post(desk.dataset.refresh, new URLSearchParams({ skip: skip.join(" ") }), {
      headers: { "HX-Request": "true" }, // a fragment is wanted, never the sign-in page
    });
    const fresh = document.createElement("template");
    fresh.innerHTML = await reply.text();
    replaceUnseen(fresh.content);
  } catch (error) {
    if (!failed) toast(`The ranking was not refreshed. ${error.message}`, "error");
  }
  refreshMilliseconds = performance.now() - start;
  refreshing = false;
  desk.classList.remove("refreshing");
  if (refreshAgain) {
    refreshAgain = false;
    refresh();
  }
}

function refreshAll() {
  if (list.querySelector("[data-agreed]") || desk.querySelector("[data-new-facets], [data-mark-read]")) htmx.trigger(document.body, "topic-changed");
  refresh();
}

function replaceUnseen(fresh) {
  const seen = seenRecords();
  const known = new Set(seen.map((record) => record.dataset.pmid));
  const added = [...fresh.querySelector("ol").children].filter((record) => !known.has(record.dataset.pmid));
  for (const record of records().slice(seen.length)) record.remove();
  list.append(...added);
  for (const record of added) {
    htmx.process(record);
    watch(record);
  }
  desk.querySelector("[data-action=more]")?.toggleAttribute("hidden", !added.length);
  const { left, above } = fresh.querySelector("ol").dataset;
  desk.querySelector("[data-left]").textContent = left;
  desk.querySelector("strong[data-above]")?.replaceChildren(above ?? "0");
  const line = desk.querySelector("[data-line]");
  line?.replaceChildren(...fresh.querySelector("[data-line]").childNodes);
  if (line) htmx.process(line);
  desk.querySelector("[data-keywords]")?.replaceChildren(...fresh.querySelector("[data-keywords]").childNodes);
  if (reading && !cursor && added.length) moveTo(added[0]);
}

// Input

function openNote(record) {
  notesOf(record).hidden = false;
  field(record, "note").focus();
}

function openFields(record) {
  const first = record?.querySelector("[data-field]");
  if (first) notesOf(record).hidden = false;
  first?.focus();
}

function toNextField(input) {
  const inputs = [...input.closest(".annotations").querySelectorAll("[data-field]")];
  if (!input.reportValidity()) return;
  input.blur();
  inputs[inputs.indexOf(input) + 1]?.focus();
}

/** Leaving a note, the tags or a field is what saves it. */
function finishNote() {
  if (document.activeElement.matches(".annotations [name], [name=reason], [data-field]")) document.activeElement.blur();
}

const ACTIONS = {
  next: advance,
  back: goBack,
  undo,
  note: (record) => record && openNote(record),
  fields: openFields,
  open: (record) => record?.querySelector("summary")?.click(),
  fullText: (record) => record?.querySelector("[data-full-text]")?.click(),
  tick: (record) => record && tick([record], !tickedRecords().includes(record)),
  tickAll: () => tick(records().filter((record) => !labelOf(record)), true),
  untick: () => tick(records(), false),
  more() {
    list.lastElementChild?.classList.add("visited");
    refresh();
  },
  retry(_, button) {
    button.disabled = true;
    emptyOutbox();
  },
  discard() {
    outbox.length = 0;
    location.reload();
  },
};
const ACTION_KEYS = { j: "next", k: "back", u: "undo", c: "note", e: "fields", o: "open", f: "fullText", x: "tick" };
if (reading) Object.assign(ACTION_KEYS, { arrowright: "next", arrowleft: "back" });

function judgeAndAdvance(label, reason) {
  if (!cursor || failed || !(reading ? desk : cursor).querySelector(`[data-judge=${label}]`)) return;
  judge(cursor, label, reason);
  if (stage !== "full_text" || label !== "irrelevant" || reason) return advance();
  if (!isSettling(cursor)) askWhy(cursor, "Excluded. Now choose the reason.");
}

/** The flow diagram wants a reason for every full text that is excluded. */
function askWhy(record, prompt) {
  const reasons = record.querySelector(".reasons");
  reasons.scrollIntoView({ block: "nearest" });
  if (reasons.querySelector("[data-reason]")) toast(prompt);
  reasons.querySelector("input").focus(); // else the letters of a typed reason would judge other records
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") finishNote();
  // Until something is typed there, a number still chooses its reason.
  if (event.target.matches("[name=reason]") && !event.target.value && /^[1-9]$/.test(event.key)) {
    const offered = event.target.parentElement.querySelectorAll("[data-reason]")[event.key - 1];
    if (offered) {
      event.preventDefault();
      event.target.blur();
      return judgeAndAdvance("irrelevant", offered.dataset.reason);
    }
  }
  if (event.key === "Enter" && event.target.matches("[name=reason]")) {
    event.target.blur();
    if (event.target.value.trim() && event.target.closest("[data-pmid]") === cursor) advance();
  }
  if (event.key === "Enter" && !event.shiftKey && event.target.matches("[data-field]")) {
    event.preventDefault();
    toNextField(event.target);
  }
  if (isTyping(event) || !desk.isConnected) return;
  const key = event.key.toLowerCase();
  const numbered = cursor?.querySelector(".reasons") ? "[data-reason]" : "[data-tag]";
  const { tag, reason } = (/^[1-9]$/.test(key) && cursor?.querySelectorAll(numbered)[key - 1]?.dataset) || {};
  const action = ACTION_KEYS[key];
  if (!LABEL_KEYS[key] && !action && !tag && !reason) return;
  event.preventDefault();
  // A key that is held down may move, but must not judge records that nobody saw.
  if (event.repeat && action !== "next" && action !== "back") return;
  if (action) ACTIONS[action](cursor);
  else if (tag) toggleTag(cursor, tag);
  else if (reason) judgeAndAdvance("irrelevant", reason);
  else judgeAndAdvance(LABEL_KEYS[key]);
});

function exclude(record, reason) {
  if (reading && record === cursor) judgeAndAdvance("irrelevant", reason);
  else judge(record, "irrelevant", reason);
}

desk.addEventListener("click", ({ target, detail: clicks, shiftKey }) => {
  const record = target.closest("[data-pmid]");
  if (target.matches("[data-tick]")) {
    const [from, to] = [record, (shiftKey && cursor) || record].map((each) => records().indexOf(each)).sort((a, b) => a - b);
    tick(records().slice(from, to + 1).filter((each) => each === record || !labelOf(each)), target.checked);
  } else if (target.closest("summary")) record?.classList.add("read");
  if (record && !reading) moveTo(record, false);
  const button = target.closest("button");
  if (button) finishNote(); // Safari leaves the focus in a text field when a button is pressed
  if (clicks) button?.blur(); // else Space, pressed to scroll, would press it again
  const { judge: label, judgeTicked: forTicked, tag, reason, action } = button?.dataset ?? {};
  if (forTicked) judgeTicked(forTicked);
  else if (label && reading) judgeAndAdvance(label);
  else if (label) judge(record, label === labelOf(record) ? null : label);
  else if (reason) exclude(record, reason);
  else if (tag) toggleTag(record, tag);
  else if (action) ACTIONS[action](cursor, button);
});

desk.addEventListener("change", ({ target }) => {
  if (target.closest(".annotations") && target.reportValidity()) {
    if (target.dataset.field) fill(target.closest("[data-pmid]"), target);
    else annotate(target.closest("[data-pmid]"), target.name);
  }
  if (target.name !== "reason" || !target.value.trim()) return;
  judge(target.closest("[data-pmid]"), "irrelevant", target.value.trim());
});

// What takes the list away waits until every judgement in it is saved.
desk.addEventListener("htmx:confirm", (event) => {
  if (!event.target.matches("[data-after-saving]")) return;
  finishNote();
  if (!outbox.length) return;
  event.preventDefault();
  if (failed) toast("Your last change is not saved yet. Try it again, or discard it.", "error");
  else afterSaving.splice(0, 1, () => event.detail.issueRequest());
});

// Only what was opened, passed by key, or in full view for a while can be called read.
desk.addEventListener("htmx:configRequest", ({ target, detail }) => {
  if (!target.matches("[data-mark-read]")) return;
  detail.parameters.shown = records().filter((r) => r.matches(".read")).map((r) => r.dataset.pmid).join(" ");
});

const onScreen = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) if (isIntersecting) target.classList.add("shown");
});
const readingTimers = new Map();
const inFullView = new IntersectionObserver((entries) => {
  for (const { target, intersectionRatio } of entries) {
    clearTimeout(readingTimers.get(target));
    const asRead = () => target.closest("[data-pmid]").classList.add("read");
    if (intersectionRatio >= 0.95) readingTimers.set(target, setTimeout(asRead, READ_AFTER_MILLISECONDS));
  }
}, { threshold: 0.95 });

function watch(record) {
  onScreen.observe(record);
  inFullView.observe(record.querySelector("h2, h3"));
}
records().forEach(watch);

desk.addEventListener("input", ({ target }) => {
  if (target.closest(".annotations") && !outbox.length) showStatus("");
});

addEventListener("beforeunload", (event) => {
  finishNote();
  if (outbox.length || desk.querySelector(".annotations :invalid")) event.preventDefault();
});

moveTo(list.firstElementChild, false);
