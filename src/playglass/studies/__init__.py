"""Studies: seeds × variants, run in parallel and summed up in one table."""
