"""Layout analysis: headers, footnotes, marginalia and paragraphs."""
