"""The web app over a store, which `papeles explore` serves."""
