"""Files and Hub datasets, read into records."""
