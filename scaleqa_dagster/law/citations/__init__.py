"""Citations of cases: their extraction, their resolution to judgments, and the citation graph."""
