// The task browser: search, filters and paging. Only one page of tasks is ever in the document.

const PAGE_TASKS = 15;
const browser = { arms: [], blockTasks: 0, tasks: [], matching: [], page: 0 };
const optionTasks = new Map(); // each filter's option, and the places of the tasks that pass it

async function unpacked(script) {
  const binary = atob(script.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function addOption(select, label, places) {
  const option = element("option", `${label} (${places.length.toLocaleString("en")})`);
  optionTasks.set(option, new Set(places));
  select.append(option);
  select.hidden = false;
  return option;
}

function filterTasks() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const sets = ["view", "skill"].map((id) => optionTasks.get(byId(id).selectedOptions[0])).filter(Boolean);
  browser.matching = browser.tasks.filter(
    (task) => sets.every((set) => set.has(task.place)) && words.every((word) => task.searched.includes(word)),
  );
  showPage(0);
}

function showPage(page) {
  const start = page * PAGE_TASKS;
  const shown = browser.matching.slice(start, start + PAGE_TASKS);
  const [first, last, all] = [start + 1, start + shown.length, browser.matching.length];
  browser.page = page;
  byId("task-list").replaceChildren(...shown.map(taskRow));
  byId("position").textContent = all
    ? `${first.toLocaleString("en")} to ${last.toLocaleString("en")} of ${all.toLocaleString("en")}`
    : "No task matches.";
  byId("previous").disabled = page === 0;
  byId("next").disabled = last === all;
}

function taskRow(task) {
  const names = [task.id, task.group].filter(Boolean).join(" · ");
  const scores = task.heldOut
    ? task.scores.map((score, place) => scoreTag(score, `${browser.arms[place]} `))
    : tag("dev");
  const title = element("span.main", task.text && element("span", task.text), element("span.quiet", names));
  const row = element("details", element("summary", title, element("span.aside", scores)));
  const fill = async () => row.append(taskView(task, browser.arms, await detailsOf(task)));
  row.addEventListener("toggle", fill, { once: true });
  return row;
}

async function detailsOf({ place, heldOut }) {
  const block = document.querySelectorAll(".task-block")[Math.floor(place / browser.blockTasks)];
  return heldOut && block && (await unpacked(block))[place % browser.blockTasks];
}

/** Every task that passes the filters, as a table to export. */
function matchingTasks() {
  const points = (score) => (score === null ? null : Math.round(1000 * score) / 10);
  return {
    columns: ["Task", "Group", "Side", "Text", "Reference", ...browser.arms],
    data: browser.matching.map(({ id, group, heldOut, text, reference, scores }) => [
      id, group, heldOut ? "held-out" : "dev", text, reference, ...scores.map(points),
    ]),
  };
}

/** A link elsewhere in the report becomes the one extra option of the first filter. */
function followLinks() {
  let linked;
  for (const link of document.querySelectorAll("a[data-tasks]")) {
    link.addEventListener("click", () => {
      linked?.remove();
      linked = addOption(byId("view"), link.dataset.view, link.dataset.tasks.split(",").map(Number));
      linked.selected = true;
      byId("search").value = "";
      byId("skill").selectedIndex = 0;
      filterTasks();
    });
  }
}

async function openBrowser(script) {
  const { arms, heldOutTasks, blockTasks, rows, views, skills } = await unpacked(script);
  const tasks = rows.map(([id, group, text, reference, scores], place) => ({
    id, group, text, reference, scores, place,
    heldOut: place < heldOutTasks,
    searched: [id, group, text, reference].join("\n").toLowerCase(),
  }));
  Object.assign(browser, { arms, blockTasks, tasks });
  for (const [label, places] of views) addOption(byId("view"), label, places);
  for (const [label, places] of skills) addOption(byId("skill"), label, places);
  for (const id of ["search", "view", "skill"]) byId(id).addEventListener("input", filterTasks);
  byId("previous").addEventListener("click", () => showPage(browser.page - 1));
  byId("next").addEventListener("click", () => showPage(browser.page + 1));
  followLinks();
  filterTasks();
}

if (byId("task-index")) openBrowser(byId("task-index"));
