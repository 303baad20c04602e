"""What a lawyer looks up. The command line, the site and the Python API all call `Library`."""
