"use strict";
// A place is [number of a file, line]. Only the rows in view exist, so the
// number of findings hardly matters.
const ROW_HEIGHT = 54;
const SEVERITIES = ["high", "medium", "low"];
const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("data").textContent);
const list = byId("list");
const detail = byId("detail");

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const pathOf = (place) => run.files[place[0]].path;
const nameOf = (place) => pathOf(place) + (place[1] ? `:${place[1]}` : "");
const lineOf = (file, line) => run.files[file].lines[line];
const codeLine = (className, label, text) => element("div", className, element("span", "", label), text);

function source([file, line], around) {
  if (lineOf(file, line) === undefined) return "";
  const lines = [];
  for (let each = Math.max(1, line - around); each <= line + around; each++)
    lines.push(codeLine(each === line ? "marked" : "", each, lineOf(file, each) ?? ""));
  return element("pre", "", ...lines);
}

function hunk([place, before, after]) {
  const [file, first] = place;
  const old = before.split(/\r?\n/), now = after.split(/\r?\n/);
  let start = 0, end = 0;
  const shorter = Math.min(old.length, now.length);
  while (start < shorter && old[start] === now[start]) start++;
  while (start + end < shorter && old.at(-1 - end) === now.at(-1 - end)) end++;
  const kept = (line) => codeLine("", line, lineOf(file, line) ?? old[line - first] ?? "");
  const lines = [];
  for (let line = Math.max(1, first - 1); line < first + start; line++) lines.push(kept(line));
  for (const text of old.slice(start, old.length - end)) lines.push(codeLine("removed", "-", text));
  for (const text of now.slice(start, now.length - end)) lines.push(codeLine("added", "+", text));
  for (let line = first + old.length - end; line <= first + old.length; line++) lines.push(kept(line));
  return element("div", "hunk", element("p", "dim", nameOf(place)), element("pre", "", ...lines));
}

// A column for each rank, and an arrow to the rank that it waits for or sends to.
function drawRanks(lanes) {
  const STEP = 30;
  const ranks = [...new Set(lanes.flatMap(([, , rank, peer]) => [rank, peer ?? rank]))].sort((a, b) => a - b);
  const centre = (rank) => (ranks.indexOf(rank) + 0.5) * 100 / ranks.length;
  const arrows = lanes.filter((lane) => lane[3] !== null);
  const height = STEP * (arrows.length + 1);
  const picture = shape("svg", { height, "aria-hidden": true });
  picture.style.gridColumn = `1 / span ${ranks.length}`;
  for (const rank of ranks)
    picture.append(shape("line", { x1: `${centre(rank)}%`, x2: `${centre(rank)}%`, y1: 0, y2: height }));
  arrows.forEach(([, , rank, peer], index) => {
    const y = STEP * (index + 1), from = centre(rank), to = centre(peer);
    picture.append(
      shape("line", { class: "fails", x1: `${from}%`, x2: `${to}%`, y1: y, y2: y }),
      shape("text", { x: `${to}%`, y, dx: 6 * Math.sign(from - to) }, rank === peer ? "↻" : from < to ? "▶" : "◀"),
      shape("text", { x: `${(from + to) / 2}%`, y: y - 11 }, "✕"));
  });
  const columns = ranks.map((rank) => element("div", "rank", element("strong", "", `rank ${rank}`),
    ...lanes.filter((lane) => lane[2] === rank).map(([place, action]) => element("div", "",
      element("p", "", action), element("p", "dim", nameOf(place)),
      element("code", "", (lineOf(...place) ?? "").trim())))));
  return element("div", "ranks", ...columns, arrows.length ? picture : "");
}

function showDetail(item) {
  detail.scrollTop = 0;
  if (!item) {
    const nothing = views[byId("view").value].length ? "Nothing matches these filters." : "There is nothing to show.";
    return detail.replaceChildren(element("p", "dim", nothing));
  }
  const parts = [
    element("p", "dim", element("span", `badge ${item.severity}`, item.severity),
      item.rule ? `${item.rule}: ${run.rules[item.rule]}` : ""),
    element("h2", "", item.message),
    element("p", "dim", nameOf(item.place), item.function ? ` in ${item.function}` : ""),
    source(item.place, item.rule ? 3 : 1),
  ];
  if (item.lanes?.length) parts.push(element("h3", "", "Across ranks"), drawRanks(item.lanes));
  if (item.notes?.length)
    parts.push(element("h3", "", "Why"), element("ol", "", ...item.notes.map(([place, text]) =>
      element("li", "", text, " ", element("span", "dim", nameOf(place)), source(place, 1)))));
  if (item.hunks?.length) parts.push(element("h3", "", "Fix"), ...item.hunks.map(hunk));
  detail.replaceChildren(...parts);
}

const plain = (severity) => ([place, message]) => ({ severity, place, message });
const views = {
  findings: run.findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)),
  undecided: run.undecided.map(plain("unknown")),
  errors: run.failures.map(plain("error")),
};
let shown = [];
let chosen = 0;

function drawRows() {
  const first = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - 5);
  const rows = shown.slice(first, first + list.clientHeight / ROW_HEIGHT + 11).map((item, offset) => {
    const index = first + offset;
    const row = element("div", "row",
      element("p", "dim", element("span", `badge ${item.severity}`, item.severity), nameOf(item.place)),
      element("p", "", item.message));
    Object.assign(row, {
      id: `row${index}`, role: "option", ariaSelected: index === chosen, ariaSetSize: shown.length,
      ariaPosInSet: index + 1, onmousedown: () => setTimeout(choose, 0, index),
    });
    Object.assign(row.style, { top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` });
    return row;
  });
  byId("rows").replaceChildren(...rows);
}

function choose(index) {
  chosen = Math.max(0, Math.min(index, shown.length - 1));
  const top = chosen * ROW_HEIGHT;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
  list.setAttribute("aria-activedescendant", shown.length ? `row${chosen}` : "");
  drawRows();
  showDetail(shown[chosen]);
}

function filter() {
  const [view, severity, rule, folder, search] =
    ["view", "severity", "rule", "folder", "search"].map((id) => byId(id).value);
  byId("severity").disabled = byId("rule").disabled = view !== "findings";
  shown = views[view].filter((item) =>
    (view !== "findings" || ((!severity || item.severity === severity) && (!rule || item.rule === rule))) &&
    pathOf(item.place).startsWith(folder) &&
    `${nameOf(item.place)} ${item.function ?? ""} ${item.message}`.toLowerCase().includes(search.toLowerCase()));
  byId("count").value = `${shown.length} of ${views[view].length}`;
  byId("rows").style.height = `${shown.length * ROW_HEIGHT}px`;
  choose(0);
}

function offer(id, values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  byId(id).add(new Option("all", ""));
  for (const [value, count] of counts)
    byId(id).add(new Option(id === "folder" ? value : `${value} (${count})`, value));
  return counts;
}

const foldersOf = (path) => [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index + 1));
for (const [name, items] of Object.entries(views))
  if (items.length || name === "findings") byId("view").add(new Option(`${name} (${items.length})`, name));
if (!views.findings.length && views.errors.length) byId("view").value = "errors";
const levels = offer("severity", views.findings.map((item) => item.severity));
offer("rule", views.findings.map((item) => item.rule).sort());
offer("folder", [...new Set(Object.values(views).flat().map((item) => pathOf(item.place)))].flatMap(foldersOf).sort());
byId("summary").append(
  element("span", "incomplete", views.errors.length ? `Incomplete, with ${counted(views.errors.length, "error")}. ` : ""),
  counted(views.findings.length, "finding"),
  levels.size ? `: ${[...levels].map(([name, count]) => `${count} ${name}`).join(", ")}` : "",
  element("span", "dim", run.coverage ? ` · ${run.coverage}` : "", ` · version ${run.version}`));

byId("filters").oninput = filter;
byId("filters").onsubmit = (event) => { event.preventDefault(); list.focus(); };
list.onscroll = window.onresize = drawRows;
list.onkeydown = (event) => {
  const page = Math.floor(list.clientHeight / ROW_HEIGHT);
  const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: page, PageUp: -page, End: shown.length, Home: -shown.length }[event.key];
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter") detail.focus();
  if (step === undefined) return;
  event.preventDefault();
  choose(chosen + step);
};
document.onkeydown = (event) => {
  if (event.key === "Escape") list.focus();
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
};
filter();
list.focus();
