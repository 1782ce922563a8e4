"""The Space's entry point. It has no Review tab, and holds no key."""

from rowsmith.app.page import launch

if __name__ == "__main__":
    launch()
