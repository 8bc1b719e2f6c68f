// Draws placed objects into an SVG. It either rings the `target`, or lets the judge `pick` one.
// It returns a function that moves the listener to a time.
function drawMap(canvas, { dialog, things, pose, fieldOfView, target, pick, captionOf, enlarge }) {
  const MOST_MEASURED = 40;
  const SMALLEST_PICTURE = 22;
  // Pixels by which a finger may miss a small object.
  const REACH = 22;
  const { width, height } = canvas.getBoundingClientRect();
  const radians = (degrees) => (degrees * Math.PI) / 180;
  const listener = pose && { x: pose[0], y: pose[1] };
  const unit = Math.max(5, Math.min(width, height) / 36);

  function nearestTo({ x, y }) {
    const distance = (thing) => Math.hypot(thing.x - x, thing.y - y);
    return [...things].sort((a, b) => distance(a) - distance(b));
  }

  function extent(points) {
    const xs = points.map(([x]) => x);
    const ys = points.map(([, y]) => y);
    const [left, right] = [Math.min(...xs), Math.max(...xs)];
    const [low, high] = [Math.min(...ys), Math.max(...ys)];
    return { x: (left + right) / 2, y: (low + high) / 2, width: right - left, height: high - low };
  }

  // From the scene to pixels. With a pose, up is where the listener faces, as in the video, and
  // the map closes in on the listener, any target and the objects nearest to them.
  function projection(side) {
    const turn = pose ? radians(90 - pose[2]) : 0;
    const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
    const turned = (x, y) => [x * cos - y * sin, x * sin + y * cos];
    const near = pose && target ? [target, ...nearestTo(listener).slice(0, 4)] : things;
    const frame = extent((pose ? [listener, ...near] : near).map(({ x, y }) => turned(x, y)));
    const [freeWidth, freeHeight] = [width - Math.min(84, width / 4), height - Math.min(56, height / 3)];
    const fit = Math.min((freeWidth - side / 2) / frame.width, (freeHeight - side * 0.7) / frame.height);
    const scale = Number.isFinite(fit) && fit > 0 ? fit : 1;
    return (x, y) => {
      const [across, up] = turned(x, y);
      return [width / 2 + (across - frame.x) * scale, height / 2 + 7 - (up - frame.y) * scale];
    };
  }

  // The side of the pictures, in pixels: as large as the two closest objects allow.
  function pictureSide() {
    if (!things.some(({ image }) => image)) return 0;
    const measured = target ? nearestTo(target).slice(0, MOST_MEASURED) : things;
    const fits = (side) => {
      const at = projection(side);
      const places = measured.map(({ x, y }) => at(x, y));
      return places.every(([x, y], index) => places.slice(index + 1).every(([u, v]) =>
        Math.abs(x - u) > side + 6 || Math.abs(y - v) > side + 20));
    };
    let side = Math.min(width, height) / 2;
    while (side > SMALLEST_PICTURE && !fits(side)) side *= 0.95;
    return side;
  }

  const side = pictureSide();
  const at = projection(side);
  const radiusOf = ({ image, size }) => (image ? side / 2 : size === undefined ? 5 : unit * (1 + 0.35 * size));
  const boxAt = ([x, y], across, down = across) => ({ x: x - across, y: y - down, width: 2 * across, height: 2 * down });

  // The object's picture or dot, and the ring that CSS shows when it is meant or chosen.
  function drawMark(thing, [cx, cy]) {
    const r = radiusOf(thing);
    if (thing.image) {
      const picture = loading(svg("image", { ...boxAt([cx, cy], r), href: thing.image }));
      return [picture, svg("rect", { ...boxAt([cx, cy], r + 2), rx: 3, class: "halo" })];
    }
    const dot = svg("circle", { cx, cy, r, class: "thing" });
    if (thing.shade !== undefined) dot.style.fill = `hsl(0 0% ${48 + 32 * thing.shade}%)`;
    return [dot, svg("circle", { cx, cy, r: r + 4.5, class: "halo" })];
  }

  // What the listener sees: a ray for each degree, ended by the first wall that it meets.
  function drawView([x, y], walls) {
    const points = [[x, y]];
    for (let degree = -fieldOfView / 2; degree <= fieldOfView / 2; degree += 1) {
      const [dx, dy] = [Math.sin(radians(degree)), -Math.cos(radians(degree))];
      let length = Math.hypot(width, height);
      for (const [[x1, y1], [x2, y2]] of walls) {
        const crossing = dx * (y2 - y1) - dy * (x2 - x1);
        const alongRay = ((x1 - x) * (y2 - y1) - (y1 - y) * (x2 - x1)) / crossing;
        const alongWall = ((x1 - x) * dy - (y1 - y) * dx) / crossing;
        if (alongRay > 0 && alongWall >= 0 && alongWall <= 1) length = Math.min(length, alongRay);
      }
      points.push([x + dx * length, y + dy * length]);
    }
    return svg("polygon", { points: points.join(" "), class: "view" });
  }

  const meet = (a, b, overlap = 0) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y + overlap < b.y + b.height && b.y + overlap < a.y + a.height;

  // Labels nearer to the target win. The rest are still there as tooltips.
  function pointOutTarget() {
    const others = nearestTo(target).filter((thing) => thing !== target);
    for (const thing of [...others.reverse(), target]) {
      const [[x, y], isMeant, label] = [at(thing.x, thing.y), thing === target, labelOf(dialog, thing.id)];
      const [mark, halo] = drawMark(thing, [x, y]);
      halo.setAttribute("class", "ring");
      if (thing.image) asButton(mark, `${say("scene.enlarge")}: ${label}`, () => enlarge(thing.image));
      canvas.append(svg("g", { class: isMeant ? "meant" : "" }, [
        svg("title", {}, [`${thing.id} ${thing.name || thing.category || ""}`]),
        mark,
        isMeant ? halo : "",
        svg("text", { x, y: y - radiusOf(thing) - (isMeant ? 8 : 4) }, [label]),
      ]));
    }
    const labels = [...canvas.querySelectorAll("text")].reverse();
    const taken = [];
    labels.map((label) => label.getBoundingClientRect()).forEach((place, index) => {
      if (taken.some((other) => meet(place, other, 2))) labels[index].remove();
      else taken.push(place);
    });
  }

  // No object and no caption may hide another, so each takes the nearest place that is free.
  function offerAll() {
    const taken = [];
    function take([x, y], across, down = across) {
      const isFree = (box) => box.x >= 0 && box.y >= 0 && box.x + box.width <= width
        && box.y + box.height <= height && !taken.some((other) => meet(box, other));
      let place = [x, y];
      for (let step = 0; step < 1200; step += 1) {
        const [far, angle] = [3 * Math.ceil(step / 16), radians(22.5 * (step - 1))];
        const tried = [x + far * Math.sin(angle), y - far * Math.cos(angle)];
        if (isFree(boxAt(tried, across, down))) {
          place = tried;
          break;
        }
      }
      taken.push(boxAt(place, across, down));
      return place;
    }

    // Tab follows the order of reading. Round dots may come closer than their boxes.
    const marks = things.map((thing) => ({ thing, place: at(thing.x, thing.y) }))
      .sort(({ place: a }, { place: b }) => Math.round(a[1] - b[1]) || a[0] - b[0]);
    for (const each of marks) each.place = take(each.place, radiusOf(each.thing) * (each.thing.image ? 1 : 0.6));
    // Captions keep their distance, so that the line to their own object shows.
    for (const { thing, place } of marks) taken.push(boxAt(place, radiusOf(thing) + (thing.image ? 0 : 4)));
    if (pose) taken.push(boxAt(at(pose[0], pose[1]), 10));
    const leaders = canvas.appendChild(svg("g"));
    marks.forEach(({ thing, place }, index) => {
      const caption = captionOf(thing);
      const group = canvas.appendChild(svg("g", { "data-choice": thing.id }, drawMark(thing, place)));
      asButton(group, caption || `${thing.category || ""} ${index + 1}`, () => pick(thing.id));
      if (!caption) return;
      const text = group.appendChild(svg("text", {}, [caption]));
      const half = [text.getComputedTextLength() / 2 + 6, 11];
      const [x, y] = take(place, half[0] + 1, half[1] + 1);
      filled(text, { x, y: y + 4 }, []).before(svg("rect", { ...boxAt([x, y], ...half), rx: 6, class: "caption" }));
      leaders.append(svg("line", { x1: place[0], y1: place[1], x2: x, y2: y, class: "leader" }));
    });
    canvas.onclick = (event) => {
      const corner = canvas.getBoundingClientRect();
      const missed = ({ thing, place: [x, y] }) =>
        Math.hypot(event.clientX - corner.x - x, event.clientY - corner.y - y) - radiusOf(thing);
      const [nearest] = [...marks].sort((a, b) => missed(a) - missed(b));
      if (!event.target.closest("[data-choice]") && missed(nearest) < REACH) pick(nearest.thing.id);
    };
  }

  const walls = dialog.walls.map(([x1, y1, x2, y2]) => [at(x1, y1), at(x2, y2)]);
  canvas.replaceChildren(pose ? drawView(at(pose[0], pose[1]), walls) : "");
  for (const [[x1, y1], [x2, y2]] of walls) canvas.append(svg("line", { x1, y1, x2, y2, class: "wall" }));
  if (target) pointOutTarget();
  else offerAll();
  if (!pose) return () => {};
  const arrow = (name) => svg("path", { d: "M0 -10L8 8L0 4L-8 8Z", class: name });
  const put = (node, [x, y, heading]) =>
    node.setAttribute("transform", `translate(${at(x, y)}) rotate(${pose[2] - heading})`);
  const [now, atGap] = [arrow("listener now"), arrow("listener")];
  put(atGap, pose);
  put(now, pose);
  canvas.append(now, atGap);
  return (time) => {
    const next = dialog.poses.findIndex(([sampled]) => sampled > time);
    const sample = dialog.poses[(next < 0 ? dialog.poses.length : next) - 1];
    put(now, sample ? sample.slice(1) : pose);
  };
}
