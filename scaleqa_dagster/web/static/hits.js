// Steps from hit to hit of a search within a judgment. With no script, the list of hits links to each.
const finder = document.querySelector("form.find");
const listed = [...document.querySelectorAll(".hits a[data-citation]")];
if (listed.length) {
  const pieces = (number) => document.querySelectorAll(`.text [data-hit="${number}"]`);
  let current = -1;
  const show = (number, scroll) => {
    pieces(current).forEach((piece) => piece.classList.remove("current"));
    current = (number + listed.length) % listed.length;
    pieces(current).forEach((piece) => piece.classList.add("current"));
    const { citation, pages } = listed[current].dataset;
    finder.querySelector("output").textContent = [`${current + 1} of ${listed.length}`, pages].filter(Boolean).join(", ");
    for (const button of document.querySelectorAll("[data-copy]")) button.dataset.copy = citation;
    if (scroll) pieces(current)[0].scrollIntoView({ block: "center" });
  };
  for (const button of finder.querySelectorAll("[data-step]")) {
    button.hidden = false;
    const step = Number(button.dataset.step);
    button.addEventListener("click", () => show(current < 0 && step < 0 ? -1 : current + step, true));
  }
  listed.forEach((link, number) => link.addEventListener("click", () => show(number, false)));
  const named = document.querySelector(".text :target[data-hit], .text .chosen[data-hit]");
  if (named) show(Number(named.dataset.hit), false);
  else if (location.hash === "#find") show(0, true);
  // Enter in the box steps on, as in a browser's own search, until the words are changed.
  finder.addEventListener("submit", (event) => {
    if (finder.find.value !== finder.find.defaultValue) return;
    event.preventDefault();
    show(current + 1, true);
  });
}
