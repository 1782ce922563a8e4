"""Write, validate, describe, publish and reproduce releases. Nothing here knows an endpoint."""
