// Pages work without this script.

// enhance runs again for each part of a page that is replaced.
function enhance(root) {
  for (const button of root.querySelectorAll("[data-copy]")) button.hidden = !navigator.clipboard;
  for (const input of root.querySelectorAll("[data-timezone]")) input.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
  root.querySelectorAll("[data-when]").forEach(showIfChosen);
}

function showIfChosen(part) {
  const field = part.closest("form").elements[part.dataset.when];
  part.hidden = field.checked === false || !part.dataset.is.split(" ").includes(field.value);
}

document.addEventListener("change", ({ target }) => target.form?.querySelectorAll("[data-when]").forEach(showIfChosen));

document.addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  if (target.dataset.copy) {
    await navigator.clipboard.writeText(target.dataset.copy);
    target.textContent = target.dataset.copied;
  }
});

document.querySelector(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && target.dataset.filter) event.preventDefault(); // it would send the form around the list
  const menu = document.querySelector(".menu[open]");
  if (key === "Escape" && menu) {
    menu.open = false;
    menu.firstElementChild.focus();
  }
});

// A list with data-filter narrows as one types.
document.addEventListener("input", ({ target }) => {
  if (!target.dataset.filter) return;
  const words = target.value.toLowerCase().split(/\s+/);
  for (const row of document.getElementById(target.dataset.filter).children) {
    const text = row.textContent.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
});

// A page with data-step loads again once the server is at another step.
const waiting = document.querySelector("[data-step]");
if (waiting) {
  setInterval(async () => {
    const response = await fetch(location.href, { method: "HEAD" }).catch(() => null);
    if (response && response.status < 500 && response.headers.get("Errand-Step") !== waiting.dataset.step) location.reload();
  }, 1000);
}

// A provider may cut the tie between a sign-in window and its opener, so they talk over a channel.
const signIns = new BroadcastChannel("sign-in");
const connected = document.querySelector("[data-connected]");
let awaitsSignIn = false;
signIns.onmessage = ({ data }) => {
  if (data.connected && awaitsSignIn) {
    signIns.postMessage({ close: true });
    location.assign(data.connected);
  } else if (data.close && connected) {
    window.close();
  }
};
if (connected) signIns.postMessage({ connected: connected.getAttribute("href") });

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("action") === "/signout") sessionStorage.clear();
  if ("popup" in form.dataset && !event.submitter?.formTarget && window.open("", "sign-in", "width=520,height=720")) {
    form.target = "sign-in";
    awaitsSignIn = true;
  } else if (form.method === "post" && !form.dataset.save && !form.matches(".download")) {
    if (form.ariaBusy) event.preventDefault(); // a second press would spend a single-use link twice
    form.ariaBusy = "true";
  }
});
addEventListener("pageshow", () => document.querySelectorAll("form").forEach((form) => (form.ariaBusy = null)));

enhance(document);
