// Shows blocks of HTML that the server has escaped, and reports clicks on their buttons.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".ak");
  const shown = (root.shown ??= []);

  // Only changed blocks are replaced, so that streaming keeps selections and scroll positions.
  data.forEach((html, index) => {
    const block = root.children[index] ?? root.appendChild(document.createElement("div"));
    if (shown[index] !== html) block.innerHTML = shown[index] = html;
  });
  while (root.children.length > data.length) root.lastChild.remove();
  shown.length = data.length;

  root.onclick = async ({ target }) => {
    const { request, copy } = target.closest("button")?.dataset ?? {};
    if (request) setTriggerValue("request", JSON.parse(request));
    if (copy) {
      await navigator.clipboard.writeText(JSON.parse(copy));
      target.textContent = "Copied";
      setTimeout(() => (target.textContent = "Copy"), 1200);
    }
  };
}
