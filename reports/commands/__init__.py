"""One module per subcommand, each defining ``register(app)``."""
