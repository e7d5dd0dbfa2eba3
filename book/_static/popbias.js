// Shared by the book and by the pages that `popbias run` writes.
document.addEventListener("DOMContentLoaded", () => {
  const article = document.querySelector("article") ?? document.querySelector("main");
  if (!article) return;
  const all = (selector, root = article) => [...root.querySelectorAll(selector)];
  const box = (node) => node.getBoundingClientRect();
  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // Only what the Markdown parser marked as mathematics: a user's `$a$` in an output stays text.
  function drawMathematics(marked) {
    for (const text of [...marked.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE)) {
      const match = text.data.trim().match(/^\\([([])(.*)\\[)\]]$/s);
      if (!match) continue;
      const drawn = element("span");
      try {
        katex.render(match[2], drawn, { displayMode: match[1] === "[", strict: "ignore" });
        text.replaceWith(drawn);
      } catch (error) {
        console.error(error.message);
      }
    }
  }

  // Contents open over the page, because a sidebar would take the width that the tables need.
  function addContents() {
    const links = all("h2, h3").filter((heading) => heading.id || heading.parentElement.id).map((heading) => {
      const words = heading.cloneNode(true);
      all(".headerlink, .anchor-link", words).forEach((anchor) => anchor.remove());
      const href = `#${heading.id || heading.parentElement.id}`;
      return element("a", { href, className: `pb-${heading.localName}` }, ...words.childNodes);
    });
    document.querySelector(".secondary-toggle")?.remove();
    if (links.length < 2) return;
    const list = element("nav", { className: "pb-contents", popover: "auto", ariaLabel: "On this page" }, ...links);
    list.addEventListener("click", () => list.hidePopover());
    const button = element("button", { className: "pb-button pb-to-contents", popoverTargetElement: list }, "Contents");
    const bar = document.querySelector(".article-header-buttons") ?? element("div", { className: "pb-bar" });
    bar.append(button, list);
    if (!bar.isConnected) article.prepend(bar);
  }

  function enlargeable(image) {
    const hint = element("button", { className: "pb-button pb-enlarge" }, "Open at full size");
    (image.closest("a") ?? image).after(hint);
    image.classList.add("pb-enlargeable");
    hint.onclick = image.onclick = (event) => {
      event.preventDefault();
      const large = element("img", { src: image.src, alt: image.alt });
      large.style.setProperty("--pb-natural", `${image.naturalWidth}px`);
      const close = element("button", { className: "pb-button" }, "Close");
      const dialog = element("dialog", { className: "pb-large", ariaLabel: "The figure at full size" }, close, large);
      dialog.onclick = () => dialog.close();
      dialog.onclose = () => dialog.remove();
      document.body.append(dialog);
      hint.focus({ preventScroll: true });
      dialog.showModal();
    };
  }

  // Tables. Their row labels and their header stay in view.

  const LABELS_SHARE = 0.58; // Of the frame's width, at most. The rest is for the numbers.
  const SENTENCE = 45; // Characters. A longer cell cannot be read through a narrow window.
  const NUMBER = /^[◆\s]*[−+-]?[\d.,]+/;
  const MEASURED = /\.\d{3}/;

  function frameOf(table) {
    if (table.parentElement.matches(".pb-table")) return table.parentElement;
    const frame = element("div", { className: "pb-table", role: "region", ariaLabel: "Table" });
    frame.classList.toggle("pb-prose", !table.closest(".cell_output"));
    (table.closest(".pst-scrollable-table-container") ?? table).replaceWith(frame);
    frame.append(table);
    return frame;
  }

  // For each row, the cell that covers each column.
  function gridOf(rows) {
    const grid = rows.map(() => []);
    rows.forEach((row, top) => {
      let left = 0;
      for (const cell of row.cells) {
        while (grid[top][left]) left++;
        for (const covered of grid.slice(top, top + cell.rowSpan)) {
          for (let n = 0; n < cell.colSpan; n++) covered[left + n] = cell;
        }
      }
    });
    return grid;
  }

  const isNumbered = (body) => body.every(([first, second], row) =>
    first.localName === "th" && second?.localName === "td" && first.textContent.trim() === String(row));

  // The index. Where there is none, or only row numbers, the first columns that tell the rows apart.
  function countLabels(body) {
    const texts = body.map((cells) => cells.map((cell) => cell.textContent.trim()));
    const width = texts[0].length;
    const index = body[0].filter((cell) => cell.localName === "th").length;
    if (index && !isNumbered(body)) return index;
    const column = (at) => texts.map((cells) => cells[at] ?? "");
    const differ = (count) => new Set(texts.map((cells) => String(cells.slice(index, count)))).size === texts.length;
    const isName = (at) => column(at).every((text) => text.length < 25 && !NUMBER.test(text));
    const isMeasure = (at) => column(at).some((text) => MEASURED.test(text));
    const numbersFollow = (at) => texts[0].slice(at).some((text) => NUMBER.test(text));
    let count = index + 1;
    while (count < width - 1 && !isMeasure(count) && (!differ(count) || (isName(count) && numbersFollow(count)))) count++;
    return count;
  }

  // A table of sentences becomes a card for each row, with every cell under its own heading.
  function dealCards(frame, [headings, ...more], body) {
    const hasSentences = body.flat().some((cell) => cell.textContent.length > SENTENCE);
    if (!headings || more.length || !hasSentences || NUMBER.test(body[0][0].textContent)) return false;
    if (body.flat().some((cell) => cell.rowSpan > 1)) return false;
    for (const cells of body) {
      cells.forEach((cell, at) => {
        cell.dataset.heading = headings[at].textContent.trim();
        cell.classList.toggle("pb-empty", /^–?$/.test(cell.textContent.trim()));
      });
    }
    frame.classList.add("pb-cards");
    return true;
  }

  // A row's labels in one cell. A bare number among them takes its heading along.
  function stack(labels, headings) {
    const parts = labels.map((cell, at) => {
      const heading = /^[\d.,]+$/.test(cell.textContent.trim()) && headings?.[at].textContent.trim();
      return element("span", {}, heading ? `${heading}\u00a0` : "", ...cell.cloneNode(true).childNodes);
    });
    return element("th", { className: "pb-stack" }, ...parts.filter((part) => part.textContent.trim()));
  }

  // Labels stand side by side. If that leaves too little room they wrap, or else share one column.
  function fit(frame) {
    const table = frame.querySelector("table");
    all(".pb-stack", table).forEach((cell) => cell.remove());
    all(".pb-label", table).forEach((cell) => cell.classList.remove("pb-label"));
    frame.classList.remove("pb-cards", "pb-wrapped", "pb-stacked", "pb-scrolls");
    const rows = [...table.rows];
    const grid = gridOf(rows);
    const head = grid.filter((_, row) => rows[row].parentElement === table.tHead);
    const body = grid.slice(head.length);
    const overflows = () => table.offsetWidth > frame.clientWidth + 1;
    if (!body.length || !frame.clientWidth) return;
    for (const cell of body.flat()) {
      cell.classList.toggle("pb-phrase", cell.textContent.length > 20);
      cell.classList.toggle("pb-long", cell.textContent.length > 32);
    }
    if (!overflows() || dealCards(frame, head, body)) return;

    let count = countLabels(body);
    const place = (cell, side) => box(cell)[side] - box(table).left;
    const crowded = () => overflows() && place(body.at(-1)[count - 1], "right") > LABELS_SHARE * frame.clientWidth;
    // The first rows of a DataFrame are there to show its columns, so those stay apart.
    if (isNumbered(body) && crowded()) count = 1;
    const labels = grid.map((cells) => cells.slice(0, count));
    for (const cell of labels.flat()) cell.classList.add("pb-label");
    frame.classList.toggle("pb-wrapped", crowded());
    if (crowded()) {
      frame.classList.add("pb-stacked");
      rows.forEach((row, at) => row.prepend(stack(labels[at], head.at(-1))));
    }
    const lefts = labels.flat().map((cell) => [cell, place(cell, "left")]);
    for (const [cell, left] of lefts) cell.style.left = `${left}px`;
    const lastLabel = rows.at(-1).querySelector(".pb-stack") ?? labels.at(-1).at(-1);
    frame.style.setProperty("--pb-labels", `${place(lastLabel, "right")}px`);
    frame.classList.toggle("pb-scrolls", overflows());
  }

  // `position: sticky` cannot follow the page from inside a frame that scrolls sideways.
  function follow(table) {
    const { top, bottom, height } = box(table);
    if (!table.tHead || !height || top > innerHeight || bottom < 0) return;
    const slide = (node, wanted, limit) => {
      node.style.translate = "";
      const from = box(node);
      node.style.translate = `0 ${Math.max(0, Math.min(wanted - from.top, limit - from.bottom))}px`;
    };
    const bar = document.querySelector(".bd-header-article, .pb-bar");
    slide(table.tHead, bar ? box(bar).bottom - 1 : 0, box([...table.rows].at(-1)).top);
    for (const words of all("tbody th > .pb-spanning", table)) {
      slide(words, box(table.tHead).bottom + 3, box(words.parentElement).bottom - 3);
    }
  }

  function watch(table) {
    const frame = frameOf(table);
    frame.tabIndex = 0;
    for (const cell of all("tbody th[rowspan], thead th[colspan]", table)) {
      cell.append(element("div", { className: "pb-spanning" }, ...cell.childNodes));
    }
    let width = frame.clientWidth;
    fit(frame);
    document.fonts.ready.then(() => fit(frame));
    new MutationObserver(() => fit(frame)).observe(table, { childList: true });
    new ResizeObserver(() => {
      if (width !== (width = frame.clientWidth)) requestAnimationFrame(() => fit(frame));
    }).observe(frame);
    frame.closest("details")?.addEventListener("toggle", () => fit(frame));
    addEventListener("scroll", () => follow(table), { passive: true });
  }

  all(".math", document).forEach(drawMathematics);
  addContents();
  all("img").forEach(enlargeable);
  all("table:not(.genindextable, .modindextable)").forEach(watch);
  // Whatever scrolls inside itself can be scrolled from the keyboard.
  for (const part of all(".cell_output, .cell pre")) {
    if (part.scrollWidth > part.clientWidth) part.tabIndex = 0;
  }
});
