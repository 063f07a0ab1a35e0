// Shows markup that the server has escaped, and tells the server which link the reader follows.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".mv");
  const state = (root.state ??= {});
  root.lang = data.language;

  // A refresh waits while the reader drags, selects text, or points at a list of links.
  const busy = () =>
    state.anchor ||
    root.querySelector(".steady:hover, a:focus-visible") ||
    (!getSelection().isCollapsed && root.contains(getSelection().anchorNode));
  const draw = () => {
    if (state.html !== data.html) root.innerHTML = state.html = data.html;
    state.view = data.view;
  };
  if (state.view !== data.view || !busy()) draw();

  root.onclick = (event) => {
    const link = event.target.closest("a[data-go]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (getSelection().isCollapsed) setTriggerValue("go", link.getAttribute("href"));
  };

  // Dragging across a chart selects its buckets from the first to the last.
  const dragged = (event) => {
    const columns = [...root.querySelectorAll(".column")];
    const under = columns.findLast((each) => each.getBoundingClientRect().left <= event.clientX);
    return [state.anchor, under ?? columns[0]].sort((a, b) => columns.indexOf(a) - columns.indexOf(b));
  };
  root.onpointerdown = (event) => {
    state.anchor = event.button === 0 && event.target.closest("[data-select] .column");
    if (state.anchor) root.setPointerCapture(event.pointerId);
  };
  root.onpointermove = (event) => {
    if (!state.anchor) return;
    const [first, last] = dragged(event);
    const width = last.offsetLeft + last.offsetWidth - first.offsetLeft;
    root.querySelector(".dragging").style = `display: block; left: ${first.offsetLeft}px; width: ${width}px`;
  };
  root.onpointerup = (event) => {
    if (!state.anchor) return;
    const [first, last] = dragged(event);
    const query = new URLSearchParams(root.querySelector("[data-select]").dataset.select);
    query.set("span", `${first.dataset.span.split("/")[0]}/${last.dataset.span.split("/")[1]}`);
    root.onpointercancel();
    setTriggerValue("go", `?${query}`);
  };
  root.onpointercancel = () => {
    state.anchor = null;
    root.querySelector(".dragging")?.removeAttribute("style");
  };
}
