
// Try your own prior. Every text comes from sections/explorer.py, and is only ever set as text.
// A view has one dial or two. Its cells are numbered with the last dial varying fastest.
function explore(root) {
  const views = JSON.parse(root.querySelector("script").textContent);
  const part = (name) => root.querySelector(`.${name}`);

  function make(parent, tag, className = "", text = "") {
    const element = parent.appendChild(document.createElement(tag));
    element.className = className;
    element.textContent = text;
    return element;
  }

  function open(view) {
    const [across, up] = view.dials;
    const columns = across.values.length;
    const rows = up ? up.values.length : 1;
    const map = part("map");
    for (const name of ["map", "dials", "readings", "across", "up"]) part(name).replaceChildren();
    part("legend").textContent = view.legend;
    map.style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;

    const cells = view.map.marks.map((mark, cell) => {
      const element = make(map, "span", view.map.tones[cell], mark);
      element.classList.toggle("used", view.used.includes(cell));
      element.style.gridArea = `${rows - (cell % rows)} / ${Math.floor(cell / rows) + 1}`;
      return element;
    });
    for (const text of [across.values[0], across.values.at(-1)]) make(part("across"), "span", "", text);
    for (const text of up ? [up.values.at(-1), up.values[0]] : []) make(part("up"), "span", "", text);

    const sliders = view.dials.map((dial) => {
      const label = make(part("dials"), "label", "", `${dial.label}: `);
      const value = make(label, "strong");
      const slider = Object.assign(make(label, "input"), { type: "range", min: 0, max: dial.values.length - 1 });
      slider.addEventListener("input", () => show(sliders[0].slider.value * rows + Number(up ? sliders[1].slider.value : 0)));
      return { slider, value, dial };
    });
    const readings = view.readings.map((reading) => {
      make(part("readings"), "dt", "", reading.label);
      return make(part("readings"), "dd");
    });

    function show(cell) {
      const steps = [Math.floor(cell / rows), cell % rows];
      sliders.forEach(({ slider, value, dial }, i) => {
        slider.value = steps[i];
        value.textContent = dial.values[steps[i]];
        slider.setAttribute("aria-valuetext", value.textContent);
      });
      cells.forEach((element, i) => element.classList.toggle("chosen", i === cell));
      view.readings.forEach((reading, i) => {
        readings[i].textContent = reading.texts[cell];
        readings[i].className = reading.tones && reading.tones[cell] ? `tone ${reading.tones[cell]}` : "";
      });
      const [from, lowest, highest, to] = view.bars[cell] || [0, 0, 0, 0];
      Object.assign(part("interval").style, { left: `${from}%`, width: `${to - from}%` });
      Object.assign(part("estimate").style, { left: `${lowest}%`, width: `${highest - lowest}%` });
    }

    function drag(event) {
      if (!event.buttons) return;
      const box = map.getBoundingClientRect();
      const step = (share, count) => Math.min(count - 1, Math.max(0, Math.floor(share * count)));
      const column = step((event.clientX - box.left) / box.width, columns);
      show(column * rows + step((box.bottom - event.clientY) / box.height, rows));
    }
    map.onpointerdown = (event) => (map.setPointerCapture(event.pointerId), drag(event));
    map.onpointermove = drag;
    show(view.used.length ? view.used[0] : Math.floor(columns / 2) * rows + Math.floor(rows / 2));
  }

  const chooser = root.querySelector("select");
  views.forEach((view) => make(chooser, "option", "", view.title));
  chooser.addEventListener("change", () => open(views[chooser.selectedIndex]));
  chooser.parentElement.hidden = views.length < 2;
  open(views[0]);
}
document.querySelectorAll(".explorer").forEach(explore);
