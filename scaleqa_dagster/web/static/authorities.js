// The server escapes the fragment as it does a page. If it fails, the panel stays a link to the full page.
const panel = document.getElementById("leading");
fetch(panel.dataset.source).then(async (response) => {
  if (response.ok && !response.redirected) panel.innerHTML = await response.text();
});
