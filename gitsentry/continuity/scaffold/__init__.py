"""Project notes that agents read, with sections that are kept up to date."""
