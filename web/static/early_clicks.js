// A page shows before its deferred scripts have run. A click in between is held, and made again afterwards.

(() => {
  const held = new Set();
  function hold(event) {
    const control = event.target.closest("button, input[type=checkbox]");
    if (!control) return;
    event.preventDefault();
    held.add(control);
  }
  addEventListener("click", hold, true);
  addEventListener("DOMContentLoaded", () => {
    removeEventListener("click", hold, true);
    for (const control of held) control.click();
  });
})();
