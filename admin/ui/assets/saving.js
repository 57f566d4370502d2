// Forms with data-save send themselves. The server answers with the whole page, as it does without this script.

document.documentElement.classList.add("saves");
const saving = document.getElementById("saving");
const timers = new Map();
let queue = Promise.resolve();
let underWay = 0;

function show(state) {
  saving.className = state;
  saving.textContent = saving.dataset[state];
}

// Saves go one by one, so that each names the value that the one before has left.
function save(form) {
  clearTimeout(timers.get(form));
  timers.delete(form);
  const values = new URLSearchParams(new FormData(form));
  underWay++;
  show("saving");
  queue = queue.then(() => send(form, values)).catch(() => show("failed")).finally(() => underWay--);
}

async function send(form, values) {
  const id = form.getAttribute("id");
  const was = document.getElementById(id)?.elements.was;
  if (was) values.set("was", was.value);
  const response = await fetch(form.getAttribute("action"), { method: "POST", body: values });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const answer = page.getElementById(id);
  if (!page.getElementById("main") || (!answer && form.dataset.save === "typing")) throw new Error("refused");
  if (form.dataset.save === "typing") adopt(form, answer, page);
  else replaceMain(page);
  show(response.ok ? "saved" : "failed");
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
  for (const open of document.querySelectorAll("details[id][open]")) page.getElementById(open.id)?.setAttribute("open", "");
  document.getElementById("main").replaceWith(main);
  enhance(main);
  document.getElementById(focused)?.focus();
}

// After a conflict, only the button saves.
const savesItself = (form, moment) => form?.dataset.save === moment && !(moment === "typing" && "conflict" in form.dataset);

document.addEventListener("input", ({ target: { form } }) => {
  if (!savesItself(form, "typing")) return;
  clearTimeout(timers.get(form));
  timers.set(form, setTimeout(() => savesItself(form, "typing") ? save(form) : timers.delete(form), 700));
  show("saving");
});

document.addEventListener("change", ({ target: { form } }) => {
  if (savesItself(form, "change") || (savesItself(form, "typing") && timers.has(form))) save(form);
});

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.save) return;
  event.preventDefault();
  save(event.target);
});

addEventListener("beforeunload", (event) => {
  if (underWay || timers.size) event.preventDefault();
});
