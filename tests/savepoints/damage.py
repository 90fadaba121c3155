"""Ways in which a stored file goes bad."""

HARMS = {
    "emptied": lambda content: b"",
    "halved": lambda content: content[: len(content) // 2 + 3],
    "flipped": lambda content: bytes(
        byte ^ 0x55 if place == len(content) // 2 else byte for place, byte in enumerate(content)
    ),
    "deleted": None,
}


def harm(path, how):
    content = path.read_bytes()
    if HARMS[how] is None:
        path.unlink()
    elif path.stat().st_nlink > 1:  # the project's own copy stays
        path.unlink()
        path.write_bytes(HARMS[how](content))
    else:
        path.chmod(0o600)
        path.write_bytes(HARMS[how](content))
