// The fields that describe the wood: the unit of lengths, the flaws of the next piece, and the dimensions.

const WITHOUT_UNIT = /^[-+−\s./]*[\d¼-¾⅐-⅞][-\d\s./¼-¾⅐-⅞]*$/;

// In a file a bare number is millimetres. In a field that is labelled with another unit, it has that unit.
function withUnit(text, unit) {
  return unit !== "mm" && WITHOUT_UNIT.test(text) ? `${text.trim()} ${unit}` : text;
}

// The kind of piece that a tool places.
const kindOf = (tool) => (tool === "down" ? "road" : tool);

class FlawsPanel {
  constructor(connection, onChange) {
    Object.assign(this, { connection, onChange, form: byId("flaws") });
    this.form.onsubmit = (event) => event.preventDefault();
    this.form.oninput = () => this.changed();
    byId("no-flaws").onclick = () => this.clear("pillar", "road");
  }

  // The keys that a step of this tool gets.
  of(tool) {
    const { bow, twist, ...typed } = filled(this.form);
    if (kindOf(tool) === "road") return { ...(bow && { bow: withUnit(bow, this.connection.state.unit) }), ...(twist && { twist }) };
    const ends = tool === "pillar" ? ["foot", "top"].filter((end) => typed[end]) : [];
    return Object.fromEntries(ends.map((end) => [end, { askew: typed[end], toward: typed[`${end}-toward`] ?? 0 }]));
  }

  // A piece has been placed, so the next is perfect again unless the user keeps the flaws.
  used(tool) {
    if (!this.form.elements.keep.checked) this.clear(kindOf(tool));
  }

  clear(...kinds) {
    for (const input of this.form.querySelectorAll("[data-for]")) if (kinds.includes(input.dataset.for)) input.value = "";
    this.changed();
  }

  changed() {
    const flawed = ["pillar", "road"].filter((kind) => Object.keys(this.of(kind)).length);
    byId("flawed").textContent = flawed.length ? `: the next ${flawed.join(" and ")}` : "";
    this.onChange();
  }
}

// Adds an input for each key of the piece set, with a heading for each group, and gives the inputs.
function groupedFields(parent, fields) {
  return fields.map(({ group, label, key, value, help, blank }, n) => {
    if (group !== fields[n - 1]?.group) element(parent, "h3", "", group);
    const input = field(parent, label, key, value);
    input.parentElement.title = help;
    return Object.assign(input, { placeholder: blank ?? "" });
  });
}

// Builds the fields under Dimensions when their labels change, and otherwise only sets their values.
function showDimensions(fields, onChange) {
  const panel = byId("dimensions");
  const labels = JSON.stringify(fields.map(({ key, label }) => [key, label]));
  if (panel.dataset.labels !== labels) {
    panel.dataset.labels = labels;
    panel.replaceChildren();
    groupedFields(panel, fields).forEach((input, n) => (input.onchange = () => onChange(fields[n], input)));
  }
  refill(panel, Object.fromEntries(fields.map(({ key, value }) => [key, value])));
}
