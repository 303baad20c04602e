"""What a judgment's words mean to a lawyer: captions, statutes, citations and outcomes."""
