"""Write, validate, describe and publish releases. Nothing here knows an endpoint."""
