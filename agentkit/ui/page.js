// Runs once a page load: names this browser, and makes the prompt's text areas apply as you type.
(() => {
  document.cookie = "agentkit_browser=BROWSER_ID; path=/; max-age=31536000; samesite=strict";
  if (window.agentkitListening) return;
  window.agentkitListening = true;

  let pause;
  document.addEventListener("input", ({ target }) => {
    if (!target.matches(".st-key-editor textarea")) return;
    clearTimeout(pause);
    // Streamlit applies a text area only on blur or on this shortcut.
    const apply = { key: "Enter", keyCode: 13, ctrlKey: true, bubbles: true };
    pause = setTimeout(() => target.dispatchEvent(new KeyboardEvent("keydown", apply)), 250);
  });
})();
