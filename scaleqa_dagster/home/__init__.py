"""The home folder: its layout, its tables, atomic writes and what people made."""
