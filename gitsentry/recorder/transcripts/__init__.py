"""The sessions that agent hosts keep on disk. Live recording and import read them alike."""
