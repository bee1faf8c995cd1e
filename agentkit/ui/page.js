// Runs once a page load: names this browser, applies text areas as you type, and runs on Enter.
(() => {
  document.cookie = "agentkit_browser=BROWSER_ID; path=/; max-age=31536000; samesite=strict";
  if (window.agentkitListening) return;
  window.agentkitListening = true;

  let pause;
  document.addEventListener("input", ({ target }) => {
    if (!target.matches(":is(.st-key-editor, .st-key-question, .st-key-exact_edit) textarea")) return;
    clearTimeout(pause);
    // Streamlit applies a text area only on blur or on this shortcut.
    const apply = { key: "Enter", keyCode: 13, ctrlKey: true, bubbles: true };
    pause = setTimeout(() => target.dispatchEvent(new KeyboardEvent("keydown", apply)), 250);
  });

  const runOnEnter = (event) => {
    const { target, key, isTrusted, shiftKey, isComposing } = event;
    if (key !== "Enter" || !isTrusted || shiftKey || isComposing) return;
    if (!target.matches(".st-key-question textarea, .st-key-variables input")) return;
    event.preventDefault();
    // Leaving the field applies its text, just as a click on Run would.
    target.blur();
    setTimeout(() => {
      document.querySelector(".st-key-run button")?.click();
      target.focus();
    });
  };
  document.addEventListener("keydown", runOnEnter, true);
})();
