"""The Gradio app: Reproduce, Try and Review. It is the `app` extra, and the Space."""
