// Plays the walks in step with their curves, and turns ticks into the command that corrects the result.
"use strict";
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const data = JSON.parse(one("#data").textContent);
const SIDES = ["left", "right"];
const LONGEST_VIEW_S = 8; // a longer walk's curves are shown a page at a time
const MARGIN = 34; // pixels for the curves' labels
const strideRows = all("#strides tbody tr");

let walk, row, view;
let playing = null; // when playing began, on the page's clock and on the walk's
let trim = { ...data.kept };

const walkRow = (number) => one(`#walks [data-walk="${number}"]`);
const toggled = (box) => box.checked !== box.defaultChecked;
// The colour of a measured side, which is the other's while a swap waits to be applied.
const shownSide = (side) => SIDES[SIDES.indexOf(side) ^ toggled(walkRow(walk.walk).querySelector(".swap"))];
const inSeconds = (clock) => (walk.timed ? clock : clock / data.fpsIfUnknown);
const rowAt = (values, wanted) => Math.max(0, values.findLastIndex((value) => value <= wanted));

function pathThrough(points) {
  const seen = (point) => point && point[0] !== null && point[1] !== null;
  return points.map((point, i) => (seen(point) ? (seen(points[i - 1]) ? "L" : "M") + point : "")).join("");
}

function drawScene() {
  const image = one("#scene image");
  if (walk.pictures[row]) image.setAttribute("href", walk.pictures[row]);
  image.style.visibility = walk.pictures[row] ? "" : "hidden";
  const legs = SIDES.map((side, s) => {
    const points = walk.legs[row][s];
    const joints = points.slice(0, 3).filter(([x]) => x !== null);
    const rings = joints.map(([x, y]) => `<circle cx="${x}" cy="${y}" r="3.5"/>`).join("");
    const bones = `<path d="${pathThrough([...points, points[2]])}"/>`;
    return `<g class="${shownSide(side)} ${side === walk.near ? "near" : "far"}">${bones}${rings}</g>`;
  });
  if (walk.near === "left") legs.reverse();
  const trunk = `<path class="trunk" d="${pathThrough(walk.trunk[row])}"/>`;
  one("#scene .fit").innerHTML = one("#lines").checked ? trunk + legs.join("") : "";
}

function drawCourse() {
  const { width, height } = one("#course").getBoundingClientRect();
  const first = walk.seconds[0];
  const length = Math.min(walk.seconds.at(-1) - first, LONGEST_VIEW_S) || 1;
  const start = Math.min(first + length * Math.floor((walk.seconds[row] - first) / length), walk.seconds.at(-1) - length);
  const x = (seconds) => MARGIN + ((width - MARGIN - 4) * (seconds - start)) / length;
  view = { start, length, x, seconds: (pixel) => start + ((pixel - MARGIN) * length) / (width - MARGIN - 4) };
  const within = (seconds) => seconds >= start - 1e-6 && seconds <= start + length + 1e-6;
  const rows = [...walk.seconds.keys()].filter((i) => within(walk.seconds[i]));
  const panel = (height - 24) / data.joints.length;
  const parts = data.joints.map((joint, j) => {
    const values = rows.flatMap((i) => walk.angles[i].map((leg) => leg[j] ?? 0)).concat(data.spans[joint]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const y = (degrees) => panel * j + 18 + ((panel - 22) * (high - degrees)) / (high - low);
    const ticks = [-60, -30, 0, 30, 60, 90, 120].map((tick) => (joint === "ankle" ? (tick * 2) / 3 : tick));
    const grid = ticks.filter((tick) => tick >= low && tick <= high).map((tick) =>
      `<path d="M${MARGIN},${y(tick)}H${width}" stroke="#000" opacity="${tick ? 0.08 : 0.3}"/>` +
      `<text x="${MARGIN - 4}" y="${y(tick) + 4}" text-anchor="end">${tick}°</text>`);
    const curves = SIDES.map((side, s) => {
      const points = rows.map((i) => walk.angles[i][s][j] === null ? null : [x(walk.seconds[i]), y(walk.angles[i][s][j])]);
      return `<g class="${shownSide(side)}"><path d="${pathThrough(points)}" fill="none" stroke="currentColor" stroke-width="1.5"/>` +
        `<text class="reading" x="${MARGIN + 55 + 75 * s}" y="${panel * j + 12}" fill="currentColor"></text></g>`;
    });
    return `${grid.join("")}<text x="${MARGIN}" y="${panel * j + 12}" font-weight="bold">${joint[0].toUpperCase() + joint.slice(1)}</text>${curves.join("")}`;
  });
  const landings = data.strides.filter((stride) => stride.walk === walk.walk && within(inSeconds(stride.start))).map((stride) =>
    `<path class="${shownSide(stride.side)}" d="M${x(inSeconds(stride.start))},${height - 24}l-5,8h10z" stroke="currentColor" fill="${stride.leftOut ? "none" : "currentColor"}"/>`);
  one("#course").innerHTML = parts.join("") + landings.join("") +
    `<text id="moment" x="${width}" y="12" text-anchor="end"></text><path id="cursor" d="M0,16V${height - 16}" stroke="#1d2126"/>` +
    `<text x="${MARGIN}" y="${height - 3}" fill="#555c66">Triangles are landings, hollow if the stride is left out</text>`;
}

function show(wanted) {
  row = wanted;
  const now = walk.seconds[row];
  if (!view || now < view.start - 1e-6 || now > view.start + view.length + 1e-6) drawCourse();
  drawScene();
  one("#position").value = row;
  one("#cursor").setAttribute("transform", `translate(${view.x(now)})`);
  one("#moment").textContent = (walk.timed ? `${now.toFixed(2)} s, ` : "") + `frame ${walk.frames[row]}`;
  all("#course .reading").forEach((text, i) => {
    const degrees = walk.angles[row][i % 2][i >> 1];
    text.textContent = `${shownSide(SIDES[i % 2])} ${degrees === null ? "–" : Math.round(degrees) + "°"}`;
  });
  const begun = (stride) => stride.walk === walk.walk && stride.frame <= walk.frames[row] + 0.5;
  const current = data.strides.findLastIndex(begun);
  strideRows.forEach((line, i) => line.classList.toggle("playing", i === current));
  for (const cursor of all(".cursor")) {
    const stride = data.strides.findLast((stride) => begun(stride) && stride.side === cursor.dataset.side);
    const share = stride?.span ? Math.max(0, now - inSeconds(stride.start)) / inSeconds(stride.span) : Infinity;
    cursor.setAttribute("visibility", share <= 1 ? "visible" : "hidden");
    if (share <= 1) cursor.setAttribute("transform", `translate(${share * cursor.dataset.width})`);
  }
}

function choose(number, frame) {
  walk = data.walks.find((each) => each.walk === number);
  view = null;
  one("#walk").value = number;
  one("#position").max = walk.frames.length - 1;
  one("#start").hidden = one("#end").hidden = !walk.timed;
  seek(rowAt(walk.frames, Math.round(frame ?? 0)));
}

function seek(wanted) {
  setPlaying(false);
  show(wanted);
}

function setPlaying(on) {
  cancelAnimationFrame(playing?.request);
  playing = on ? { since: performance.now(), from: walk.seconds[row] - walk.seconds[0] } : null;
  one("#play").textContent = on ? "Pause" : "Play";
  if (on) advance();
}

function advance() {
  const elapsed = playing.from + ((performance.now() - playing.since) / 1000) * one("#rate").value;
  const lap = walk.seconds.at(-1) - walk.seconds[0] + 0.3; // with a rest before it starts again
  const wanted = rowAt(walk.seconds, walk.seconds[0] + (elapsed % lap) + 1e-6);
  if (wanted !== row) show(wanted);
  playing.request = requestAnimationFrame(advance);
}

function redraw() {
  view = null;
  show(row);
}

function showCommand() {
  const ticked = (name) => all(`#walks .${name}:checked`).map((box) => box.closest("tr").dataset.walk);
  const dropped = data.strides.filter((_, i) => strideRows[i].querySelector("input:enabled:not(:checked)"));
  const lists = {
    start: [trim.start ?? []].flat(),
    end: [trim.end ?? []].flat(),
    walks: all("#walks .use").some(toggled) ? ticked("use") : data.kept.walks ?? [],
    "swap-walks": [...ticked("swap"), ...data.swappedElsewhere],
    // It names the first landing, so it holds only while that is the same one.
    "first-strike": trim.start !== data.kept.start || all("#walks input").some(toggled) ? [] : [data.kept.first_strike ?? []].flat(),
    "drop-strides": [...dropped.map((stride) => Math.round(stride.frame)), ...data.droppedElsewhere],
  };
  const options = Object.entries(lists).filter(([, list]) => list.length).map(([name, list]) => `--${name} ${list}`);
  const [opening, closing] = data.command;
  const command = [opening, ...options, data.kept.mirrored ? "--mirrored" : "", closing].filter(Boolean).join(" ");
  one("#command").textContent = ticked("use").length ? command : "Tick at least one walk.";
  const trimmed = trim.start !== data.kept.start || trim.end !== data.kept.end;
  one("#correction").hidden = !trimmed && !all("table input").some(toggled);
}

function trimAt(name) {
  // Outward to the hundredth, so that the frame on show stays in.
  trim[name] = Math[name === "start" ? "floor" : "ceil"](walk.seconds[row] * 100) / 100;
  if (trim.start !== null && trim.end !== null && trim.end <= trim.start) trim[name === "start" ? "end" : "start"] = null;
  showCommand();
}

one("#play").onclick = () => setPlaying(!playing);
one("#rate").onchange = () => setPlaying(Boolean(playing));
one("#position").oninput = (event) => seek(Number(event.target.value));
one("#walk").onchange = (event) => choose(Number(event.target.value));
one("#lines").onchange = drawScene;
one("#start").onclick = () => trimAt("start");
one("#end").onclick = () => trimAt("end");
one("#course").onpointerdown = one("#course").onpointermove = (event) => {
  if (event.buttons) seek(rowAt(walk.seconds, view.seconds(event.clientX - one("#course").getBoundingClientRect().left)));
};
strideRows.forEach((line, i) => {
  line.onclick = (event) => {
    if (event.target.matches("input")) return;
    choose(data.strides[i].walk, data.strides[i].frame);
    one("#player").scrollIntoView({ block: "nearest" });
  };
});
for (const box of all("table input")) box.onchange = () => (showCommand(), redraw());
one("#copy").onclick = () => {
  getSelection().selectAllChildren(one("#command"));
  navigator.clipboard?.writeText(one("#command").textContent);
};
one("#undo").onclick = () => {
  for (const box of all("table input")) box.checked = box.defaultChecked;
  trim = { ...data.kept };
  showCommand();
  redraw();
};
onresize = redraw;

document.body.classList.add("scripted");
one("#player").hidden = false;
choose(data.shown, data.strides.find((stride) => stride.walk === data.shown && !stride.leftOut)?.frame);
