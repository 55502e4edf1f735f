// The import form: a file dropped anywhere on the page is previewed, and a preview never outlives its source.

const form = document.querySelector("[data-import]");
const zone = form.querySelector(".dropzone");
const { file, pasted } = form.elements;

function forgetPreview() {
  document.getElementById("preview").replaceChildren();
}

pasted.addEventListener("input", () => {
  file.value = "";
  forgetPreview();
});

file.addEventListener("change", () => {
  pasted.value = "";
  forgetPreview();
  if (file.files.length) form.querySelector("[data-preview]").click();
});

const holdsFiles = (event) => event.dataTransfer.types.includes("Files");

document.addEventListener("dragover", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  zone.classList.add("over");
});

document.addEventListener("dragleave", () => zone.classList.remove("over"));

document.addEventListener("drop", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  zone.classList.remove("over");
  if (event.dataTransfer.files.length !== 1) return toast("Drop one file at a time.", "error");
  file.files = event.dataTransfer.files;
  file.dispatchEvent(new Event("change"));
});
