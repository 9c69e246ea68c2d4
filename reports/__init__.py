"""The command line, figures and HTML pages."""
