"""Save points: taking, listing, comparing, restoring and thinning them."""
