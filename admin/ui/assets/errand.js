// Pages work without this script.

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = button.dataset.copied;
  });
}

// A page with data-step loads again once the server is at another step.
const waiting = document.querySelector("[data-step]");
if (waiting) {
  setInterval(async () => {
    const response = await fetch(location.href, { method: "HEAD" }).catch(() => null);
    if (response && response.status < 500 && response.headers.get("Errand-Step") !== waiting.dataset.step) location.reload();
  }, 1000);
}

// A second press would spend a single-use link twice.
document.addEventListener("submit", (event) => {
  if (event.target.ariaBusy) event.preventDefault();
  event.target.ariaBusy = "true";
});
addEventListener("pageshow", () => document.querySelectorAll("form").forEach((form) => (form.ariaBusy = null)));
