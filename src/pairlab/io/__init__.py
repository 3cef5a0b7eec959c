"""Users' files, in and out: tables, vectors and ontologies. Imports no torch."""
