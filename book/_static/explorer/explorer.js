// The explorer page: the chapters' CSVs, as one chart and one table.
(() => {
  const results = new URL("../results/", document.currentScript.src);
  const field = (name) => document.getElementById(`explorer-${name}`);
  const numbered = (stem, ...numbers) => numbers.map((n) => stem + String(n).padStart(2, "0"));

  // A data set is a list of CSVs, whose rows are joined on the base, the method and the step.
  const PAPERS = {
    groups: {
      datasets: [9, 10, 11, 12].map((n) => numbered("groups/table_", n)),
      base: "aggregation", baseLabel: "Aggregation", firstBase: "AU", method: "method",
      step: "group_size", stepLabel: "Group size", stepText: (p) => (p ? `P = ${p}` : "Real groups"),
      across: ["delta_gap"], up: ["ndcg"],
    },
    calibration: {
      datasets: [2, 6, 10].map((n) => numbered("calibration/figure_", n, n + 1, n + 2, n + 3)),
      base: "recommender", baseLabel: "Recommender", firstBase: "SVD++", method: "calibration",
      step: "tradeoff", stepLabel: "Trade-off", stepText: (lambda) => `λ = ${Number(lambda)}`,
      across: ["mrmc_popularity", "mrmc_genre", "ltc"], up: ["mrr"],
    },
  };
  const MEASURES = {
    delta_gap: ["ΔGAP", "above 0 favours hits"],
    ndcg: ["nDCG", "higher is better"],
    mrr: ["MRR", "higher is better"],
    mrmc_genre: ["MRMC genres", "lower is better"],
    mrmc_popularity: ["MRMC popularity", "lower is better"],
    ltc: ["LTC", "higher is better"],
  };
  const TITLES = {
    "ml-100k": "MovieLens 100K", "ml-1m": "MovieLens 1M", "ml-20m": "MovieLens 20M",
    "ml-1m-liked": "MovieLens 1M (liked films)", ciao20: "Ciao20", camra2011: "CAMRa2011",
    movietweetings: "MovieTweetings", "lastfm-2k": "Last.fm 2K",
    "yahoo-movies": "Yahoo Movies", "yahoo-songs": "Yahoo Songs",
  };
  // Colour, marker and its rotation, as in popbias.report.figures. Any other method has the text's colour.
  const STYLES = {
    "AdaptedVaR-0.25": ["#9ACFEF", "triangle", 180],
    "AdaptedVaR-0.50": ["#56B4E9", "rectRot"],
    "AdaptedVaR-0.75": ["#0072B2", "triangle"],
    "ERP-Mul": ["#D55E00", "crossRot"],
    "ERP-Aug": ["#009E73", "rect"],
    CP: ["#E69F00", "triangle", 180],
    Genres: ["#D55E00", "rect"],
    Personalized: ["#009E73", "rectRot"],
    Popularity: ["#0072B2", "circle"],
  };

  const title = (name) => TITLES[name] ?? name;
  const distinct = (rows, column) => [...new Set(rows.map((row) => row[column]))];
  const number = (text) => (text ? Number(text) : NaN);
  const shown = (text) => (text ? Number(text).toFixed(3).replace("-", "−") : "–");
  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // Script tags, because a page opened from disk may not fetch files.
  const load = (name) => new Promise((resolve, reject) => {
    document.head.append(element("script", {
      src: new URL(`${name}.csv.js`, results),
      onload: () => resolve(d3.csvParse(window.popbiasResults[name])),
      onerror: () => reject(new Error(`The results of ${name} are missing from this build.`)),
    }));
  });

  async function loadRows(paper, names) {
    const points = new Map();
    for (const row of (await Promise.all(names.map(load))).flat()) {
      const key = JSON.stringify([row[paper.base], row[paper.method], row[paper.step]]);
      points.set(key, { ...points.get(key), ...row });
    }
    return [...points.values()];
  }

  const paper = () => PAPERS[field("paper").value];
  const rows = () => paper().rows[field("dataset").value];
  const steps = () => distinct(rows(), paper().step).sort((a, b) => a - b);

  function offer(name, values, label, preferred) {
    field(name).replaceChildren(...values.map((value) => new Option(label(value), value)));
    if (values.includes(preferred)) field(name).value = preferred;
  }

  function choosePaper() {
    const { rows: all, baseLabel, stepLabel, across } = paper();
    const label = (at) => title(all[at][0].dataset) + (all[at][0].stands_in_for ? ", a stand-in" : "");
    offer("dataset", [...all.keys()], label);
    offer("measure", across, (measure) => MEASURES[measure][0]);
    field("measure").parentElement.hidden = across.length < 2;
    field("base").labels[0].textContent = baseLabel;
    field("step").labels[0].textContent = stepLabel;
    chooseDataset();
    field("step").value = Math.floor(field("step").max / 2);
  }

  // The reader's other choices stay, as far as the new data set has them.
  function chooseDataset() {
    const bases = distinct(rows(), paper().base);
    offer("base", bases, String, bases.includes(field("base").value) ? field("base").value : paper().firstBase);
    const off = [...field("methods").querySelectorAll("input:not(:checked)")].map((box) => box.value);
    field("methods").replaceChildren(...distinct(rows(), paper().method).map((value) =>
      element("label", {}, element("input", { type: "checkbox", value, checked: !off.includes(value) }), ` ${value}`)));
    Object.assign(field("step"), { max: steps().length - 1, disabled: steps().length < 2 });
  }

  function draw() {
    const { base, method, step, stepText, across, up } = paper();
    const at = steps()[field("step").value];
    const ofBase = rows().filter((row) => row[base] === field("base").value);
    const methods = [...field("methods").querySelectorAll(":checked")].map((box) => box.value);
    const { dataset, stands_in_for: original } = rows()[0];
    const caption = `${field("base").value} on ${title(dataset)}` +
      `${original ? ` (a stand-in for ${title(original)})` : ""}, ${stepText(at)}.`;

    field("at").value = stepText(at);
    field("step").setAttribute("aria-valuetext", stepText(at));
    field("note").hidden = !original;
    field("note").textContent = original
      ? `${title(dataset)} stands in for ${title(original)}: none of these numbers is from the paper's data.` : "";
    const selected = ofBase.filter((row) => row[step] === at && methods.includes(row[method]));
    drawTable(caption, selected, method, [...across, ...up]);
    const curves = methods.map((name) => [name, ofBase.filter((row) => row[method] === name)]);
    drawChart(curves, field("measure").value, up[0], (row) => row[step] === at, (row) => stepText(row[step]));
  }

  function drawTable(caption, selected, method, measures) {
    const heads = ["Method", ...measures.map((measure) => MEASURES[measure][0])];
    field("table").replaceChildren(
      element("caption", {}, selected.length ? caption : "Tick a method to see its results."),
      element("thead", {}, element("tr", {}, ...heads.map((head) => element("th", { scope: "col" }, head)))),
      element("tbody", {}, ...selected.map((row) => element("tr", {},
        element("th", { scope: "row" }, row[method]),
        ...measures.map((measure) => element("td", {}, shown(row[measure])))))),
    );
  }

  function drawChart(curves, across, up, isSelected, describe) {
    const ink = getComputedStyle(field("paper")).color;
    const axis = (measure) => ({
      grace: "6%",
      title: { display: true, color: ink, text: `${MEASURES[measure][0]} (${MEASURES[measure][1]})` },
      ticks: { color: ink },
      grid: { color: ({ tick }) => (tick?.value === 0 ? "#888" : "#8883") },
    });
    const datasets = curves.map(([label, points]) => {
      const [colour, pointStyle, rotation = 0] = STYLES[label] ?? [ink, "circle"];
      const radius = points.map((row) => (isSelected(row) ? 9 : 3));
      return {
        label, pointStyle, rotation, borderColor: colour, backgroundColor: colour,
        data: points.map((row) => ({ x: number(row[across]), y: number(row[up]), step: describe(row) })),
        showLine: true, borderWidth: 1, pointBorderWidth: 2, pointRadius: radius, pointHoverRadius: radius,
      };
    });
    const chart = Chart.getChart(field("chart")) ?? new Chart(field("chart"), { type: "scatter" });
    chart.data = { datasets };
    chart.options = {
      animation: false,
      maintainAspectRatio: false,
      scales: { x: axis(across), y: axis(up) },
      plugins: {
        legend: { onClick: null, labels: { usePointStyle: true, color: ink } },
        tooltip: { callbacks: { label: (p) => `${p.dataset.label}, ${p.raw.step}: ${p.formattedValue}` } },
      },
    };
    chart.resize();
    chart.update();
  }

  async function start() {
    await Promise.all(Object.values(PAPERS).map(async (each) => {
      each.rows = await Promise.all(each.datasets.map((names) => loadRows(each, names)));
    }));
    field("form").hidden = false;
    field("form").addEventListener("input", ({ target }) => {
      if (target === field("paper")) choosePaper();
      if (target === field("dataset")) chooseDataset();
      draw();
    });
    new MutationObserver(draw).observe(document.documentElement, { attributeFilter: ["data-theme"] });
    choosePaper();
    draw();
    field("status").hidden = true;
  }

  start().catch((error) => { field("status").textContent = error.message; });
})();
