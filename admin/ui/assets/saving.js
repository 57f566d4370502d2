// Forms with data-save send themselves. The server answers with the whole page, as it does without this script.

document.documentElement.classList.add("saves");
const saving = document.getElementById("saving");
const timers = new Map();
let queue = Promise.resolve();
let underWay = 0;
// A closed list changes with each arrow key, so what is stepped to waits for Enter or for the focus to leave.
let stepping = false;

// A form is data-unsaved from its first change until the server has taken it.
const unsaved = (more = "") => document.querySelector("form[data-unsaved]" + more);

function show() {
  const state = underWay || timers.size ? "saving" : unsaved("[data-failed]") ? "failed" : unsaved() ? "unsavedLabel" : "saved";
  saving.className = state;
  saving.textContent = state === "failed" && unsaved('[data-failed="lost"]') ? saving.dataset.lost : saving.dataset[state];
}

// Saves go one by one, so that each names the value that the one before has left.
function save(form) {
  clearTimeout(timers.get(form));
  timers.delete(form);
  const values = new URLSearchParams(new FormData(form));
  underWay++;
  show();
  queue = queue.then(() => send(form, values)).catch(() => (form.dataset.failed = "lost", form.dataset.unsaved = "")).finally(() => {
    underWay--;
    if (document.querySelector("[name=confirmed]")) saving.textContent = "";
    else show();
  });
}

async function send(form, values) {
  const id = form.getAttribute("id");
  const was = document.getElementById(id)?.elements.was;
  if (was) values.set("was", was.value);
  const response = await fetch(form.getAttribute("action"), { method: "POST", body: values });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  let answer = page.getElementById(id);
  if (!page.getElementById("main") || (!answer && form.dataset.save === "typing")) throw new Error("refused");
  if (form.dataset.save === "typing") adopt(form, answer, page), (answer = form);
  else replaceMain(page);
  answer?.toggleAttribute("data-failed", !response.ok);
  answer?.toggleAttribute("data-unsaved", !response.ok || timers.has(form));
  if (page.documentElement.lang !== document.documentElement.lang && !unsaved()) setTimeout(() => location.reload());
}

// adopt leaves the field itself alone, as the person may still be typing.
function adopt(form, answer, page) {
  form.elements.was.value = answer.elements.was.value;
  form.toggleAttribute("data-conflict", "conflict" in answer.dataset);
  form.querySelector(".notes").replaceWith(answer.querySelector(".notes"));
  form.querySelector(".field > [name]").ariaInvalid = form.querySelector(".error") ? "true" : null;
  document.getElementById("heading").replaceWith(page.getElementById("heading"));
}

function replaceMain(page) {
  const focused = document.activeElement.id;
  const main = page.getElementById("main");
  document.getElementById("main").replaceWith(main);
  enhance(main);
  (document.getElementById(focused) ?? main.querySelector("[name=confirmed] ~ a"))?.focus();
}

// After a conflict, only the button saves.
const savesItself = (form, moment) => form?.dataset.save === moment && !(moment === "typing" && "conflict" in form.dataset);

document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.dataset.save && !form?.elements.was) return;
  form.dataset.unsaved = "";
  if (savesItself(form, "typing")) {
    clearTimeout(timers.get(form));
    timers.set(form, setTimeout(() => savesItself(form, "typing") ? save(form) : (timers.delete(form), show()), 700));
  }
  show();
});

document.addEventListener("change", ({ target: { form } }) => {
  if ((savesItself(form, "change") && !stepping) || (savesItself(form, "typing") && timers.has(form))) save(form);
});

function settle({ form }) {
  if (stepping && savesItself(form, "change") && "unsaved" in form.dataset) save(form);
  stepping = false;
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.form?.matches('[data-save="change"][data-unsaved]')) {
    event.preventDefault();
    settle(event.target);
  } else if (event.target.matches("select") && event.key !== "Tab") {
    stepping = !event.altKey && event.key !== "Enter" && event.key !== " ";
  }
});
document.addEventListener("focusout", ({ target }) => settle(target));
document.addEventListener("pointerdown", ({ target }) => target === document.activeElement && (stepping = false));

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.save) return void delete event.target.dataset.unsaved;
  event.preventDefault();
  save(event.target);
});

addEventListener("beforeunload", (event) => {
  if (underWay || unsaved()) event.preventDefault();
});
