// Points out the target: on a map, among the drawn objects, or by picture and name.
function createScene(fieldOfView) {
  const box = byId("scene");
  const MOST_LISTED = 40;
  const SMALLEST_PICTURE = 22;
  let moveListener = () => {};
  let redraw = () => {};
  const resizes = new ResizeObserver(() => redraw());

  const placed = (thing) => thing.x !== undefined && thing.y !== undefined;
  const caption = (text) => html("p", { class: "small" }, [text]);
  const radians = (degrees) => (degrees * Math.PI) / 180;

  function nearestFirst(things, { x, y }) {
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
  // the map closes in on the listener, the target and the objects nearest to them.
  function projection(things, target, pose, width, height, side) {
    const turn = pose ? radians(90 - pose[2]) : 0;
    const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
    const turned = (x, y) => [x * cos - y * sin, x * sin + y * cos];
    let framed = things.map(({ x, y }) => turned(x, y));
    if (pose) {
      const listener = { x: pose[0], y: pose[1] };
      const nearest = nearestFirst(things, listener).slice(0, 4);
      framed = [listener, target, ...nearest].map(({ x, y }) => turned(x, y));
    }
    const frame = extent(framed);
    const [freeWidth, freeHeight] = [width - Math.min(84, width / 4), height - Math.min(56, height / 3)];
    const fit = Math.min((freeWidth - side / 2) / frame.width, (freeHeight - side * 0.7) / frame.height);
    const scale = Number.isFinite(fit) && fit > 0 ? fit : 1;
    return (x, y) => {
      const [across, up] = turned(x, y);
      return [width / 2 + (across - frame.x) * scale, height / 2 + 7 - (up - frame.y) * scale];
    };
  }

  // The side of the pictures, in pixels: as large as the two closest objects allow.
  function pictureSide(things, target, pose, width, height) {
    if (!things.some(({ image }) => image)) return 0;
    const fits = (side) => {
      const at = projection(things, target, pose, width, height, side);
      const places = nearestFirst(things, target).slice(0, MOST_LISTED).map(({ x, y }) => at(x, y));
      return places.every(([x, y], index) => places.slice(index + 1).every(([u, v]) =>
        Math.abs(x - u) > side + 6 || Math.abs(y - v) > side + 20));
    };
    let side = Math.min(width, height) / 2;
    while (side > SMALLEST_PICTURE && !fits(side)) side *= 0.95;
    return side;
  }

  function drawPicture({ image }, meant, [cx, cy], side) {
    const square = (reach) => ({ x: cx - reach, y: cy - reach, width: 2 * reach, height: 2 * reach });
    const mark = svg("image", { ...square(side / 2), href: image });
    mark.addEventListener("click", () => enlarge(image));
    return [side / 2, mark, meant ? svg("rect", { ...square(side / 2 + 2), rx: 3, class: "ring" }) : ""];
  }

  function drawDot(thing, meant, [cx, cy], unit) {
    const r = thing.size === undefined ? 5 : unit * (1 + 0.35 * thing.size);
    const mark = svg("circle", { cx, cy, r, class: meant ? "thing meant" : "thing" });
    if (thing.shade !== undefined) mark.style.fill = `hsl(0 0% ${48 + 32 * thing.shade}%)`;
    return [r, mark, meant ? svg("circle", { cx, cy, r: r + 4.5, class: "ring" }) : ""];
  }

  function drawThing(thing, label, meant, [x, y], unit, side) {
    const [reach, ...marks] =
      thing.image ? drawPicture(thing, meant, [x, y], side) : drawDot(thing, meant, [x, y], unit);
    return svg("g", {}, [
      svg("title", {}, [`${thing.id} ${thing.name || thing.category || ""}`]),
      ...marks,
      svg("text", { x, y: y - reach - (meant ? 8 : 4), class: meant ? "meant" : "" }, [label]),
    ]);
  }

  // What the listener sees: a ray for each degree, ended by the first wall that it meets.
  function drawView([x, y], walls, reach) {
    const points = [[x, y]];
    for (let degree = -fieldOfView / 2; degree <= fieldOfView / 2; degree += 1) {
      const [dx, dy] = [Math.sin(radians(degree)), -Math.cos(radians(degree))];
      let length = reach;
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

  // Labels nearer to the target win. The rest are still there as tooltips.
  function dropCrowdedLabels(canvas) {
    const meet = (a, b) =>
      a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
    const labels = [...canvas.querySelectorAll("text")].reverse();
    const places = labels.map((label) => label.getBoundingClientRect());
    const taken = [];
    places.forEach((place, index) => {
      if (taken.some((other) => meet(place, other))) labels[index].remove();
      else taken.push(place);
    });
  }

  function draw(canvas, dialog, things, target, pose) {
    const { width, height } = canvas.getBoundingClientRect();
    const side = pictureSide(things, target, pose, width, height);
    const at = projection(things, target, pose, width, height, side);
    const unit = Math.max(5, Math.min(width, height) / 36);
    const walls = dialog.walls.map(([x1, y1, x2, y2]) => [at(x1, y1), at(x2, y2)]);
    const reach = Math.hypot(width, height);
    canvas.replaceChildren(pose ? drawView(at(pose[0], pose[1]), walls, reach) : "");
    for (const [[x1, y1], [x2, y2]] of walls) {
      canvas.append(svg("line", { x1, y1, x2, y2, class: "wall" }));
    }
    const others = nearestFirst(things, target).filter((thing) => thing !== target);
    for (const thing of [...others.reverse(), target]) {
      const label = labelOf(dialog, thing.id);
      canvas.append(drawThing(thing, label, thing === target, at(thing.x, thing.y), unit, side));
    }
    dropCrowdedLabels(canvas);
    if (!pose) return;
    const arrow = (name) => svg("path", { d: "M0 -10L8 8L0 4L-8 8Z", class: name });
    const put = (node, [x, y, heading]) =>
      node.setAttribute("transform", `translate(${at(x, y)}) rotate(${pose[2] - heading})`);
    const [now, atGap] = [arrow("listener now"), arrow("listener")];
    put(atGap, pose);
    canvas.append(now, atGap);
    moveListener = (time) => {
      const next = time === null ? 0 : dialog.poses.findIndex(([sampled]) => sampled > time);
      const sample = dialog.poses[(next < 0 ? dialog.poses.length : next) - 1];
      put(now, sample ? sample.slice(1) : pose);
    };
    moveListener(null);
  }

  function drawing(dialog, things, target, pose) {
    const described = say("scene.map", { label: labelOf(dialog, target.id) });
    const canvas = svg("svg", { role: "img", "aria-label": described });
    const frame = html("div", { class: "drawing" }, [canvas]);
    redraw = () => draw(canvas, dialog, things.filter(placed), target, pose);
    resizes.observe(frame);
    return [frame, caption(say(pose ? "scene.listener" : "scene.speakers_view"))];
  }

  function enlarge(src) {
    byId("enlarged").querySelector("img").src = src;
    byId("enlarged").showModal();
  }

  function picture(src, alt) {
    const button = html("button", { class: "picture", type: "button", title: say("scene.enlarge") },
      [html("img", { src, alt })]);
    button.addEventListener("click", () => enlarge(src));
    return button;
  }

  function listed(dialog, things) {
    const known = things.filter((thing) => thing.name || thing.image);
    if (!known.length || known.length > MOST_LISTED) return [];
    const entries = known.map(({ id, name, image }) =>
      html("li", { title: id }, [image ? html("img", { src: image, alt: "" }) : "", name || labelOf(dialog, id)]));
    return [caption(say("scene.others")), html("ul", { class: "others" }, entries)];
  }

  return {
    follow: (time) => moveListener(time),

    show(dialog, things, trial) {
      const target = things.find(({ id }) => id === trial.target) || { id: trial.target };
      resizes.disconnect();
      moveListener = redraw = () => {};
      const label = labelOf(dialog, target.id);
      byId("target-id").textContent = label;
      byId("target-id").title = target.id;
      byId("target-name").textContent = target.name || (label === target.id && target.category) || "";
      setText("known-as", trial.known_as ? say("scene.known_as", { phrase: spaced(trial.known_as) }) : "");
      box.replaceChildren(
        ...(placed(target) ? drawing(dialog, things, target, trial.pose) : []),
        ...(target.image && !placed(target) ? [picture(target.image, say("scene.target_picture"))] : []),
        ...(dialog.picture ? [picture(dialog.picture, say("scene.picture"))] : []),
        ...(placed(target) ? [] : listed(dialog, things.filter((thing) => thing !== target))),
      );
      byId("trial").classList.toggle("pictured", placed(target) && things.some(({ image }) => image));
      byId("target").classList.toggle("plain", !box.querySelector(".drawing, .picture"));
      redraw();
    },
  };
}
