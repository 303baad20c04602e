// An element with data-key is pressed, or entered if it is a text box, by that key.
document.addEventListener("keydown", (event) => {
  const bound = (key) => document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  // A key held down must not decide on questions that nobody has read.
  if (event.repeat) return;
  if (event.target.matches("textarea, input, select")) {
    if (event.key === "Escape") event.target.blur();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) bound("a")?.click();
    return;
  }
  const element = event.ctrlKey || event.metaKey || event.altKey ? null : bound(event.key.toLowerCase());
  if (!element) return;
  event.preventDefault();
  if (element.matches("textarea, input")) element.focus();
  else element.click();
});
