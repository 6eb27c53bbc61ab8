// Keyboard shortcuts, and uploads with progress. Every page also works without this script.

const POLL_INTERVAL_MS = 700;

function moveFocus(step) {
  const rows = [...document.querySelectorAll("[data-row]")].filter((row) => row.checkVisibility());
  const index = rows.indexOf(document.activeElement.closest("[data-row]"));
  rows[index < 0 ? 0 : index + step]?.focus();
}

// A key works the control that has it as `data-key`: in the focused row, or else outside any row.
function findControl(key) {
  const focusedRow = document.activeElement.closest("[data-row]");
  const controls = [...document.querySelectorAll("[data-key]")].filter((control) => control.dataset.key === key);
  return controls.find((control) => [focusedRow, null].includes(control.closest("[data-row]")));
}

function handleShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select")) return;
  const control = findControl(event.key);
  if (control && event.repeat) return;
  if (control) {
    control.focus();
    control.click();
  } else if (event.key === "j" || event.key === "k") {
    moveFocus(event.key === "j" ? 1 : -1);
  } else if (event.key === "/") {
    location.assign("/search#search");
  } else {
    return;
  }
  event.preventDefault();
}

async function pollImports(list) {
  let previous;
  while (list.querySelector("[data-active]")) {
    await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
    const response = await fetch("/imports").catch(() => null);
    if (!response?.ok) continue;
    const html = await response.text();
    if (html === previous) continue;
    const hadFocus = list.contains(document.activeElement);
    list.innerHTML = previous = html;
    if (hadFocus) list.querySelector("button, a")?.focus();
  }
}

function setUpUpload(form) {
  const [problem, progress, button, zone] = [".problem", "progress", ".primary", ".drop-zone"].map((selector) =>
    form.querySelector(selector),
  );
  const input = form.elements.files;

  function showProblem(message) {
    problem.textContent = message;
    problem.hidden = button.disabled = false;
    progress.hidden = true;
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const files = [...input.files];
    const byteCount = files.reduce((sum, file) => sum + file.size, 0);
    if (!files.length && !form.elements.text.value.trim()) return showProblem(problem.dataset.empty);
    if (byteCount > form.dataset.maxBytes || files.length > form.dataset.maxFiles) {
      return showProblem(problem.dataset.tooLarge);
    }
    const request = new XMLHttpRequest(); // `fetch` does not report an upload's progress
    request.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / total);
    request.onerror = () => showProblem(problem.dataset.failed);
    request.onload = () => {
      if (request.status === 200) location.assign(form.action);
      else if (request.status === 413) showProblem(problem.dataset.tooLarge);
      else showProblem(request.response?.error ?? problem.dataset.failed);
    };
    request.open("POST", form.action);
    request.responseType = "json";
    request.send(new FormData(form));
    problem.hidden = button.disabled = true;
    progress.hidden = false;
  });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("dragging");
  });
  addEventListener("dragleave", () => zone.classList.remove("dragging"));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    zone.classList.remove("dragging");
    input.files = event.dataTransfer.files;
    form.requestSubmit();
  });
}

// A correction reloads its page, which would otherwise scroll to the row's anchor.
function keepScrollPosition() {
  const { address, offset } = JSON.parse(sessionStorage.getItem("scroll")) ?? {};
  const currentAddress = location.pathname + location.search;
  sessionStorage.removeItem("scroll");
  if (address === currentAddress) addEventListener("pageshow", () => scrollTo(0, offset), { once: true });
  addEventListener("submit", ({ target }) => {
    if (!target.elements.next) return;
    sessionStorage.setItem("scroll", JSON.stringify({ address: currentAddress, offset: scrollY }));
  });
}

keepScrollPosition();
addEventListener("keydown", handleShortcut);
document.querySelector("[data-dismiss]")?.addEventListener("click", () => document.querySelector(".notice").remove());
document.querySelector("[data-back]")?.addEventListener("click", (event) => {
  if (history.length < 2) return;
  event.preventDefault();
  history.back();
});
if (matchMedia("(width < 52rem)").matches) document.querySelector("[data-collapse-when-narrow]")?.removeAttribute("open");
if (!location.hash) document.getElementById("selected")?.scrollIntoView();

const uploadForm = document.getElementById("upload");
if (uploadForm) {
  setUpUpload(uploadForm);
  pollImports(document.getElementById("imports"));
}
