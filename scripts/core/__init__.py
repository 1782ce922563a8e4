"""What every other package shares: rows, errors, schemas, roles, settings and recipes."""
