"""Finding secrets: in files, commits, agent edits and anything that is stored or shown."""
