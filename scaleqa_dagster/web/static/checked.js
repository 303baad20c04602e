for (const link of document.querySelectorAll('.checked a[href^="/"]')) link.target = "_blank";
