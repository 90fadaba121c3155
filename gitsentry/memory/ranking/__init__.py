"""From a query to records in order, whichever index holds them."""
