"""What secrets look like, as data.

`formats.py` has tokens with a mark of their own, `named.py` those known by a vendor's name,
`phrases.py` contexts, `exceptions.py` what is no secret, and `code.py` dangerous code. The tests
build an example of each. A case for the generic detectors is a line in `tests/secrets/cases.txt`.
"""
