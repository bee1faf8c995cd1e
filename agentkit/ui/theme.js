// Dialogs and popovers are drawn outside the app's element, which alone knows light from dark.
(() => {
  const app = document.querySelector(".stApp");
  const follow = () => (document.body.style.colorScheme = getComputedStyle(app).colorScheme);
  window.agentkitTheme?.disconnect();
  window.agentkitTheme = new MutationObserver(follow);
  window.agentkitTheme.observe(app, { attributeFilter: ["class"] });
  follow();
})();
