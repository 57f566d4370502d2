// The list of operations, and an endpoint's rows. Their pages work without this script.

function reveal(root) {
  for (const part of root.querySelectorAll(".scripted")) part.hidden = false;
}
reveal(document);

const operations = [...(document.getElementById("operations")?.children ?? [])].map((row) => ({ row, box: row.control, tags: row.dataset.tags.split(" ") }));

// recount makes each tag's box say whether all, some or none of its operations are chosen.
function recount() {
  const chosen = new Set();
  const left = new Set();
  for (const { box, tags } of operations) tags.forEach((tag) => (box.checked ? chosen : left).add(tag));
  for (const box of document.querySelectorAll("[data-tag]")) {
    box.checked = !left.has(box.dataset.tag);
    box.indeterminate = !box.checked && chosen.has(box.dataset.tag);
  }
  const count = document.querySelector("[data-count]");
  count.textContent = count.dataset.count.replace("%d", operations.filter(({ box }) => box.checked).length.toLocaleString(document.documentElement.lang));
}
if (operations.length) recount();

document.querySelector(".operations")?.addEventListener("click", ({ target }) => {
  const { tag, tick } = target.dataset;
  for (const { row, box, tags } of operations) {
    if (tag && tags.includes(tag)) box.checked = target.checked;
    if (tick && !row.hidden) box.checked = tick === "all";
  }
  if (tick || target.type === "checkbox") recount();
});

for (const list of document.querySelectorAll("[data-rows]")) {
  let added = 0;
  const spare = list.querySelector("li:last-of-type");
  if (spare && [...spare.querySelectorAll('[type="text"], textarea')].every(({ value }) => !value)) spare.remove(); // it is for pages without a script
  list.addEventListener("click", ({ target }) => {
    const template = list.querySelector("template");
    if ("remove" in target.dataset) {
      target.closest("li").remove();
      list.querySelector("[data-add]").focus();
    } else if ("add" in target.dataset) {
      template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll("NEW", `n${Date.now()}${added++}`));
      const row = template.previousElementSibling;
      reveal(row);
      enhance(row);
      row.querySelector("input").focus();
    } else return;
    list.closest("form").dataset.unsaved = "";
  });
}
